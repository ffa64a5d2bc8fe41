/* The ranks that open their devices together and share the training. The calls are collective. */
#ifndef KILN_DEVICE_PEERS_H
#define KILN_DEVICE_PEERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Peers Peers;

struct Peers {
    int number, count;
    /* Whether all ranks can go on. One that has failed, been cancelled or left device_open cannot. Once false
     * it stays false, and waits for no one. */
    bool (*all_ready)(Peers *peers, bool ready);
    /* Replaces each value by its sum over the ranks, modulo 2^64. Only right after all_ready has been true.
     */
    void (*sum)(Peers *peers, uint64_t *values, size_t count);
};

#endif
