/* The lane primitives on the compiler's vector extensions, with x86 instructions where those do better.
 * Include base/lanes.h. */
#ifndef KILN_BASE_LANES_VECTOR_H
#define KILN_BASE_LANES_VECTOR_H

typedef float Floats __attribute__((vector_size(4 * KILN_LANES)));
typedef int32_t Ints __attribute__((vector_size(4 * KILN_LANES)));
typedef uint32_t Bits __attribute__((vector_size(4 * KILN_LANES)));
typedef Ints Mask;

#if KILN_LANES == 16 && defined(__AVX512DQ__)
#define KILN_AVX512
#define X86(operation) _mm512_##operation
#elif KILN_LANES == 8 && defined(__AVX2__)
#define KILN_AVX2
#define X86(operation) _mm256_##operation
#elif KILN_LANES == 4 && defined(__SSE2__)
#define X86(operation) _mm_##operation
#endif
#ifdef X86
#include <immintrin.h>
#endif

#define LANE(values, lane) ((values)[lane])

KILN_FN Floats splat(float x) { return x - (Floats){0}; }
KILN_FN Ints splat_int(int32_t x) { return x - (Ints){0}; }
KILN_FN Bits bits_of_floats(Floats x) { return (Bits)x; }
KILN_FN Floats floats_of_bits(Bits bits) { return (Floats)bits; }
KILN_FN Floats to_floats(Ints x) { return __builtin_convertvector(x, Floats); }
/* Rounds toward zero. */
KILN_FN Ints to_ints(Floats x) { return __builtin_convertvector(x, Ints); }
KILN_FN uint32_t lowest_bit(uint32_t bits) { return (uint32_t)__builtin_ctz(bits); }
KILN_FN Ints pick_int(Mask m, Ints yes, Ints no) { return (m & yes) | (~m & no); }

KILN_FN Floats pick(Mask m, Floats yes, Floats no) {
#ifdef KILN_AVX2
    return _mm256_blendv_ps(no, yes, (Floats)m);
#else
    return (Floats)pick_int(m, (Ints)yes, (Ints)no);
#endif
}

KILN_FN Ints lane_numbers(void) {
    Ints numbers = {0};
#pragma GCC unroll 16
    for (int lane = 0; lane < KILN_LANES; lane++) numbers[lane] = lane;
    return numbers;
}

/* Bit i is lane i. */
KILN_FN uint32_t mask_bits(Mask m) {
#if defined(KILN_AVX512)
    return _mm512_movepi32_mask((__m512i)m);
#elif defined(X86)
    return (uint32_t)X86(movemask_ps)((Floats)m);
#else
    uint32_t bits = 0;
    for (int lane = 0; lane < KILN_LANES; lane++) bits |= (uint32_t)m[lane] & 1u << lane;
    return bits;
#endif
}

/* minimum and maximum give `b` where `a` is NaN. */
#ifdef X86
KILN_FN Floats minimum(Floats a, Floats b) { return X86(min_ps)(a, b); }
KILN_FN Floats maximum(Floats a, Floats b) { return X86(max_ps)(a, b); }
KILN_FN Floats square_root(Floats x) { return X86(sqrt_ps)(x); }
#else
KILN_FN Floats minimum(Floats a, Floats b) { return pick(a < b, a, b); }
KILN_FN Floats maximum(Floats a, Floats b) { return pick(a > b, a, b); }
KILN_FN Floats square_root(Floats x) {
    for (int lane = 0; lane < KILN_LANES; lane++) x[lane] = sqrtf(x[lane]);
    return x;
}
#endif

KILN_FN Floats round_down(Floats x) {
#if defined(KILN_AVX512) || defined(KILN_AVX2)
    return X86(floor_ps)(x);
#else
    Floats whole = to_floats(to_ints(x));
    return pick((x < 0x1p23f) & (x > -0x1p23f), pick(whole > x, whole - 1.0f, whole), x);
#endif
}

KILN_FN int32_t lowest_value(Ints x) {
#ifdef KILN_AVX512
    return _mm512_reduce_min_epi32((__m512i)x);
#else
    int32_t lowest = x[0];
    for (int lane = 1; lane < KILN_LANES; lane++) lowest = x[lane] < lowest ? x[lane] : lowest;
    return lowest;
#endif
}

/* table[index], and 0 in idle lanes. The table must have an item 0. */
KILN_FN Ints gather_int(const int32_t *table, Ints index, Mask active) {
#if defined(KILN_AVX512)
    return (Ints)_mm512_mask_i32gather_epi32(_mm512_setzero_si512(), (__mmask16)mask_bits(active),
                                             (__m512i)index, table, 4);
#elif defined(KILN_AVX2)
    return (Ints)_mm256_mask_i32gather_epi32(_mm256_setzero_si256(), table, (__m256i)index, (__m256i)active,
                                             4);
#else
    Ints values = {0};
    index &= active;
    for (int lane = 0; lane < KILN_LANES; lane++) values[lane] = table[index[lane]];
    return values & active;
#endif
}

/* table[index] and table[index + 1], at the price of one load. Every lane's index must be valid. */
KILN_FN void gather_pair(const float *table, Ints index, Floats *first, Floats *second) {
#if defined(KILN_AVX512)
    Floats low = (Floats)_mm512_i32gather_pd(_mm512_castsi512_si256((__m512i)index), table, 4);
    Floats high = (Floats)_mm512_i32gather_pd(_mm512_extracti64x4_epi64((__m512i)index, 1), table, 4);
    *first = _mm512_permutex2var_ps(low, (__m512i)(2 * lane_numbers()), high);
    *second = _mm512_permutex2var_ps(low, (__m512i)(2 * lane_numbers() + 1), high);
#elif defined(KILN_AVX2)
    __m256i order = _mm256_permute4x64_epi64((__m256i)index, 0xd8);
    Floats low = (Floats)_mm256_i32gather_pd((const double *)table, _mm256_castsi256_si128(order), 4);
    Floats high = (Floats)_mm256_i32gather_pd((const double *)table, _mm256_extracti128_si256(order, 1), 4);
    *first = _mm256_shuffle_ps(low, high, 0x88);
    *second = _mm256_shuffle_ps(low, high, 0xdd);
#else
    Floats a = {0}, b = {0};
    for (int lane = 0; lane < KILN_LANES; lane++)
        a[lane] = table[index[lane]], b[lane] = table[index[lane] + 1];
    *first = a, *second = b;
#endif
}

#endif
