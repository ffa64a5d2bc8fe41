/* The lane primitives at width 1. Include base/lanes.h; lanes_vector.h documents each. */
#ifndef KILN_BASE_LANES_SCALAR_H
#define KILN_BASE_LANES_SCALAR_H

typedef float Floats;
typedef int32_t Ints;
typedef uint32_t Bits;
typedef int32_t Mask;

#define LANE(values, lane) ((&(values))[0 * (lane)])

KILN_FN Floats splat(float x) { return x; }
KILN_FN Ints splat_int(int32_t x) { return x; }
KILN_FN Ints lane_numbers(void) { return 0; }
KILN_FN uint32_t mask_bits(Mask m) { return m != 0; }
KILN_FN uint32_t lowest_bit(uint32_t bits) { return 0 * bits; }
KILN_FN Floats pick(Mask m, Floats yes, Floats no) { return m ? yes : no; }
KILN_FN Ints pick_int(Mask m, Ints yes, Ints no) { return m ? yes : no; }
KILN_FN Floats to_floats(Ints x) { return (float)x; }
KILN_FN Floats square_root(Floats x) { return sqrtf(x); }
KILN_FN Floats round_down(Floats x) { return floorf(x); }
KILN_FN int32_t lowest_value(Ints x) { return x; }

#ifdef __CUDACC__
KILN_FN Ints to_ints(Floats x) { return (int32_t)x; }
KILN_FN Floats minimum(Floats a, Floats b) { return fminf(a, b); }
KILN_FN Floats maximum(Floats a, Floats b) { return fmaxf(a, b); }
KILN_FN Bits reverse_bits(Bits x) { return __brev(x); }
#define KILN_HAS_REVERSE_BITS
#else
KILN_FN Ints to_ints(Floats x) { return fabsf(x) < 0x1p31f ? (int32_t)x : INT32_MIN; }
KILN_FN Floats minimum(Floats a, Floats b) { return a < b ? a : b; }
KILN_FN Floats maximum(Floats a, Floats b) { return a > b ? a : b; }
#endif

KILN_FN Bits bits_of_floats(Floats x) {
    Bits bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

KILN_FN Floats floats_of_bits(Bits bits) {
    Floats x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

KILN_FN Ints gather_int(const int32_t *table, Ints index, Mask active) { return active ? table[index] : 0; }

KILN_FN void gather_square(const float *table, Ints index, int row, Floats square[2][2]) {
    square[0][0] = table[index], square[0][1] = table[index + 1];
    square[1][0] = table[index + row], square[1][1] = table[index + row + 1];
}

#endif
