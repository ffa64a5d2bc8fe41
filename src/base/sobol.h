/* Shuffled, Owen-scrambled Sobol pairs, after Burley, "Practical hash-based Owen scrambling" (2020). Each
 * point is uniform by itself, and any 2^k consecutive, aligned points are stratified. */
#ifndef KILN_BASE_SOBOL_H
#define KILN_BASE_SOBOL_H

#include "base/random.h"

/* One sample's place among those of its pixel and pass. */
typedef struct {
    Bits reversed_index;
    Bits scramble;
} Sobol;

#ifndef KILN_HAS_REVERSE_BITS
KILN_FN Bits reverse_bits(Bits x) {
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    x = (x & 0x00ff00ffu) << 8 | (x >> 8 & 0x00ff00ffu);
    return x << 16 | x >> 16;
}
#endif

/* A random bijection in which a bit depends only on the bits below it: Owen's scramble, mirrored. The seed
 * is added last too, which makes the result exactly uniform. */
KILN_FN Bits scramble_upward(Bits x, Bits seed) {
    Bits other = seed * 0x2c1b3c6du;
    other ^= other >> 15;
    x ^= x * 0x6a09e666u;
    x = (x + other) * (other >> 13 | 1u);
    x ^= x * 0xbb67ae86u;
    x ^= x * 0x3c6ef372u;
    return x + seed;
}

/* Pairs with different numbers are independent of each other. */
KILN_FN Vec2 sobol_pair(Sobol sobol, Ints pair) {
    Random seeds = {sobol.scramble + (Bits)pair * 0x632be5abu, sobol.scramble};
    Bits index = reverse_bits(scramble_upward(sobol.reversed_index, random_bits(&seeds)));
    /* The second dimension's generator is Pascal's triangle modulo 2, a Kronecker power. */
    Bits second = index ^ (index >> 1 & 0x55555555u);
    second ^= second >> 2 & 0x33333333u;
    second ^= second >> 4 & 0x0f0f0f0fu;
    second ^= second >> 8 & 0x00ff00ffu;
    second ^= second >> 16;
    Floats x = unit_interval(reverse_bits(scramble_upward(index, random_bits(&seeds))));
    return vec2(x, unit_interval(reverse_bits(scramble_upward(second, random_bits(&seeds)))));
}

#endif
