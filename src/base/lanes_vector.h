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

#if defined(KILN_AVX512) || defined(KILN_AVX2)
#define KILN_HAS_REVERSE_BITS
/* Reverses the bytes, and then each one's nibbles by table. */
KILN_FN Bits reverse_bits(Bits x) {
    const __m128i bytes = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
    const __m128i nibbles = _mm_set_epi64x(0x0f070b030d050901, 0x0e060a020c040800);
#ifdef KILN_AVX512
#define LOOK_UP(table, index) (Bits) _mm512_shuffle_epi8((__m512i)(table), (__m512i)(index))
    Bits order = (Bits)_mm512_broadcast_i32x4(bytes), mirror = (Bits)_mm512_broadcast_i32x4(nibbles);
#else
#define LOOK_UP(table, index) (Bits) _mm256_shuffle_epi8((__m256i)(table), (__m256i)(index))
    Bits order = (Bits)_mm256_broadcastsi128_si256(bytes),
         mirror = (Bits)_mm256_broadcastsi128_si256(nibbles);
#endif
    x = LOOK_UP(x, order);
    return LOOK_UP(mirror << 4, x & 0x0f0f0f0fu) | LOOK_UP(mirror, x >> 4 & 0x0f0f0f0fu);
#undef LOOK_UP
}
#endif

KILN_FN int32_t lowest_value(Ints x) {
#ifdef KILN_AVX512
    return _mm512_reduce_min_epi32((__m512i)x);
#else
    int32_t lowest = x[0];
    for (int lane = 1; lane < KILN_LANES; lane++) lowest = x[lane] < lowest ? x[lane] : lowest;
    return lowest;
#endif
}

/* Lanes, to be read one by one from memory. Left to itself, the compiler would extract them from a register,
 * which is slower. */
KILN_FN const uint32_t *in_memory(const Ints *values) {
    const uint32_t *words = (const uint32_t *)values;
    __asm__("" : "+r"(words) : "m"(*values));
    return words;
}

/* table[index], and 0 in idle lanes. The table must have an item 0. Plain loads are a little faster
 * than the gather instructions, and no microcode update slows them. */
KILN_FN Ints gather_int(const int32_t *table, Ints index, Mask active) {
    index &= active;
    const uint32_t *at = in_memory(&index);
#define FOUR_FROM(lane) table[at[lane]], table[at[(lane) + 1]], table[at[(lane) + 2]], table[at[(lane) + 3]]
#if KILN_LANES == 4
    return active & (Ints){FOUR_FROM(0)};
#elif KILN_LANES == 8
    return active & (Ints){FOUR_FROM(0), FOUR_FROM(4)};
#else
    return active & (Ints){FOUR_FROM(0), FOUR_FROM(4), FOUR_FROM(8), FOUR_FROM(12)};
#endif
#undef FOUR_FROM
}

#ifdef X86
KILN_FN __m128 load_square(const float *corner, int row) {
    if (__builtin_constant_p(row) && row == 2) return _mm_loadu_ps(corner);
    return _mm_loadh_pi((__m128)_mm_loadl_epi64((const __m128i *)corner), (const __m64 *)(corner + row));
}

/* The squares of every fourth lane, side by side. */
KILN_FN Floats load_squares(const float *table, const uint32_t *at, int row) {
#if KILN_LANES == 4
    return load_square(table + at[0], row);
#else
    __m256 low = _mm256_set_m128(load_square(table + at[4], row), load_square(table + at[0], row));
#if KILN_LANES == 8
    return low;
#else
    __m256 high = _mm256_set_m128(load_square(table + at[12], row), load_square(table + at[8], row));
    return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
#endif
#endif
}
#endif

/* square[j][i] = table[index + j row + i]. Every lane's index must be valid. */
KILN_FN void gather_square(const float *table, Ints index, int row, Floats square[2][2]) {
    const uint32_t *at = in_memory(&index);
#ifdef X86
    Floats a = load_squares(table, at, row), b = load_squares(table, at + 1, row);
    Floats c = load_squares(table, at + 2, row), d = load_squares(table, at + 3, row);
    Floats ab[2] = {X86(unpacklo_ps)(a, b), X86(unpackhi_ps)(a, b)};
    Floats cd[2] = {X86(unpacklo_ps)(c, d), X86(unpackhi_ps)(c, d)};
    square[0][0] = X86(shuffle_ps)(ab[0], cd[0], 0x44), square[0][1] = X86(shuffle_ps)(ab[0], cd[0], 0xee);
    square[1][0] = X86(shuffle_ps)(ab[1], cd[1], 0x44), square[1][1] = X86(shuffle_ps)(ab[1], cd[1], 0xee);
#else
    for (int lane = 0; lane < KILN_LANES; lane++)
        for (int i = 0; i < 4; i++) square[i / 2][i % 2][lane] = table[at[lane] + i / 2 * row + i % 2];
#endif
}

#endif
