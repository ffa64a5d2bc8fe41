/* Lane types: one value for each of KILN_LANES paths. Arithmetic, shifts and comparisons are C's own
 * operators, and a scalar operand stands for all lanes. At width 1 they are plain scalars, as CUDA needs.
 *
 * A Mask comes from a comparison and combines with & and |. Negate it with mask_not, never ~ or !.
 * Lanes outside a function's `active` mask may hold anything, NaN and wild indices included. */
#ifndef KILN_BASE_LANES_H
#define KILN_BASE_LANES_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifndef KILN_LANES
#define KILN_LANES 1
#endif

/* KILN_FN is for small functions. KILN_STAGE is for large ones, which are worth a call. KILN_LOOP_STAGE is
 * for large ones on the hottest path: on a GPU, a call would move their records from registers to memory. */
#ifdef __CUDACC__
#define KILN_FN static __device__ __forceinline__
#define KILN_STAGE static __device__ __noinline__ __attribute__((unused))
#define KILN_LOOP_STAGE KILN_FN
#define UNROLLED _Pragma("unroll")
#define any any_lane /* CUDA has an any(bool) of its own, which votes across the warp */
#else
#define KILN_FN static inline __attribute__((always_inline, unused))
#define KILN_STAGE static __attribute__((noinline, unused))
#define KILN_LOOP_STAGE KILN_STAGE
#define UNROLLED _Pragma("GCC unroll 64")
#endif

#if KILN_LANES == 1
#include "base/lanes_scalar.h"
#else
#include "base/lanes_vector.h"
#endif

/* Runs its body with `lane` set to each lane of the mask in turn. LANE(x, lane) is then a scalar. */
#define FOR_EACH_LANE(lane, mask)                                                                            \
    for (uint32_t lane##_rest = mask_bits(mask), lane = 0;                                                   \
         lane##_rest && (lane = lowest_bit(lane##_rest), true); lane##_rest &= lane##_rest - 1)

KILN_FN Mask mask_not(Mask m) { return m == 0; }
KILN_FN Mask and_not(Mask m, Mask without) { return m & mask_not(without); }
KILN_FN Mask mask_if(bool all) { return splat_int(all) != 0; }
KILN_FN bool any(Mask m) { return mask_bits(m) != 0; }
KILN_FN Bits pick_bits(Mask m, Bits yes, Bits no) { return (Bits)pick_int(m, (Ints)yes, (Ints)no); }
KILN_FN Bits splat_bits(uint32_t x) { return (Bits)splat_int((int32_t)x); }
KILN_FN Ints min_int(Ints a, Ints b) { return pick_int(a < b, a, b); }
KILN_FN Ints max_int(Ints a, Ints b) { return pick_int(a > b, a, b); }
KILN_FN Floats zero_unless(Mask m, Floats x) { return pick(m, x, splat(0)); }

/* The value in the first lane of a mask that is not empty. Looping on it visits each distinct value once. */
KILN_FN int32_t first_value(Ints values, Mask m) {
    (void)m;
    return LANE(values, lowest_bit(mask_bits(m)));
}

/* table[index], and 0 in idle lanes. */
KILN_FN Floats gather(const float *table, Ints index, Mask active) {
    return floats_of_bits((Bits)gather_int((const int32_t *)table, index, active));
}

/* table[index] and table[index + 1]. Every lane's index must be valid. */
KILN_FN void gather_pair(const float *table, Ints index, Floats *first, Floats *second) {
    Floats square[2][2];
    gather_square(table, index, 0, square);
    *first = square[0][0], *second = square[0][1];
}

/* One float or int32_t member of table[index], for a table of structs smaller than 8 GB. */
#define GATHER_FIELD(table, field, index, active)                                                            \
    gather(&(table)->field, (index) * (int32_t)(sizeof *(table) / 4), active)
#define GATHER_INT_FIELD(table, field, index, active)                                                        \
    gather_int(&(table)->field, (index) * (int32_t)(sizeof *(table) / 4), active)

#endif
