/* A grant's work items, and later their results. */
#ifndef KILN_RUN_BATCH_H
#define KILN_RUN_BATCH_H

#include "base/arena.h"
#include "run/scheduler.h"

#include <pthread.h>

/* Keeps results for reuse, since fresh memory costs a page fault every 4 kB. Any thread may use it. */
typedef struct {
    pthread_mutex_t lock;
    Arena arena;
    int values;  /* that each result has room for */
    void *spare; /* each holds the address of the next */
    bool exhausted;
} ResultPool;

/* The result of one item, or the sum of a tile's first slices, or that of a batch's light items in one pass.
 */
typedef struct {
    WorkResult *work;
    int64_t items;
    bool is_light;
    int64_t group; /* of the light items */
} Piece;

typedef struct Batch {
    struct Batch *next;
    Grant grant;
    WorkItem *items;
    WorkResult **results;      /* for each item, until the batch is sealed */
    WorkResult *light_results; /* for each item; light items use these, which have no room for values */
    int64_t begun, ended;      /* items that threads have taken, and are done with */
    Piece *pieces;             /* once it is sealed */
    int64_t piece_count;
    bool cut_short; /* the pieces cover only the first of the items */
    double seconds;
    double cpu_seconds; /* that the sender's process has used since its last batch */
} Batch;

typedef struct {
    Batch *first, *last;
} BatchList;

void pool_open(ResultPool *pool, int values);
/* Frees all results, in use or not. */
void pool_close(ResultPool *pool);
/* False if memory ran out; the last of the results are then NULL. */
bool pool_take(ResultPool *pool, WorkResult **results, int64_t count);

/* The caller fills in the items. */
Batch *batch_create(Grant grant);
void batch_free(Batch *batch, ResultPool *pool);
/* The light items from number `first` of the batch on that belong to one pass; 0 if that item is none. */
int64_t batch_light_items(const Batch *batch, int64_t first);
/* The group of the light items that begin with that item. */
int64_t batch_group(const Batch *batch, int64_t first);
/* Turns the results into pieces, up to the first item that was not finished. If that is a light item, the
 * others that share its sums are lost with it. */
void batch_seal(Batch *batch, ResultPool *pool);

/* As bytes for another rank: a new batch's items, or the used part of a sealed one's pieces. */
size_t batch_packed_size(const Batch *batch);
void batch_pack(const Batch *batch, char *bytes);
Batch *batch_unpack(const char *bytes, ResultPool *pool);

void batch_list_push(BatchList *list, Batch *batch);
/* NULL if it is empty. */
Batch *batch_list_pop(BatchList *list);

#endif
