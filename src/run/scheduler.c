#include "run/scheduler.h"

#include "base/arena.h"

/* A grant lasts about this long: well over a message's round trip, and little to lose at a stop. */
static const double GRANT_SECONDS = 0.02;

enum {
    SPARE_WINDOW = 8192, /* results, of up to 48 kB each */
    MOST_FULL_ITEMS =
        16,            /* for a thread in one grant, since the next tiles may be far slower than the last */
    MOST_ITEMS = 256,  /* the same for very small items */
    MOST_GRANT = 4096, /* unless a rank needs more to keep its threads busy */
    THREADS_PER_STRETCH = 16, /* see end_at_tile */
    MOST_STRETCH = 64,
    THREADS_OF_LARGE_RUN = 512
};

typedef struct {
    Appetite appetite;
    double seconds, items; /* of all that it has delivered */
} Rank;

typedef struct {
    Grant grant;
    int64_t results;
    void *parcel;
} Slot;

struct Scheduler {
    Arena arena;
    int64_t slices, first_slice, tickets, next_ticket;
    int64_t most_per_thread, total_helping;
    Rank *ranks;
    int rank_count;
    int *asks; /* a ring of ranks */
    int64_t asks_made, asks_answered;
    Slot *slots; /* a ring, by serial */
    int64_t granted, released;
    int64_t window, held;
};

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t greatest(int64_t a, int64_t b) { return a > b ? a : b; }
static int64_t clamp(int64_t x, int64_t low, int64_t high) { return greatest(low, least(x, high)); }

/* Enough to start all the threads of a processor, or one call to a GPU. */
static int64_t helping_of(Appetite appetite) {
    return appetite.batch > 1 ? appetite.batch : appetite.threads;
}

static int64_t most_per_thread(const Tiling *tiling) {
    Tile tile = tile_of(tiling, 0);
    int64_t samples = slice_start(tiling, 1) * tile.width * tile.height;
    return least((int64_t)MOST_FULL_ITEMS * SLICE_SAMPLES / samples, MOST_ITEMS);
}

Scheduler *scheduler_create(const Workload *workload) {
    Arena arena = {0};
    Scheduler *s = arena_take(&arena, 1, sizeof *s);
    *s = (Scheduler){.slices = workload->tiling.slices,
                     .first_slice = workload->first_slice,
                     .tickets = workload->tickets,
                     .most_per_thread = most_per_thread(&workload->tiling),
                     .rank_count = workload->rank_count};
    s->ranks = arena_take(&arena, (size_t)s->rank_count, sizeof *s->ranks);
    for (int i = 0; i < s->rank_count; i++) {
        s->ranks[i].appetite = workload->ranks[i];
        s->total_helping += helping_of(workload->ranks[i]);
    }
    s->window = SPARE_WINDOW + (ASKS_AHEAD + 1) * s->total_helping;
    s->asks = arena_take(&arena, (size_t)s->rank_count * ASKS_AHEAD, sizeof *s->asks);
    s->slots = arena_take(&arena, (size_t)s->window, sizeof *s->slots);
    s->arena = arena;
    return s;
}

void scheduler_free(Scheduler *s) {
    if (!s) return;
    Arena arena = s->arena;
    arena_free(&arena);
}

static int *ask_at(const Scheduler *s, int64_t number) {
    return &s->asks[number % ((int64_t)s->rank_count * ASKS_AHEAD)];
}

static Slot *slot_at(const Scheduler *s, int64_t serial) { return &s->slots[serial % s->window]; }

void scheduler_ask(Scheduler *s, int rank) { *ask_at(s, s->asks_made++) = rank; }

static int64_t items_for_one_grant(const Scheduler *s, const Rank *rank) {
    int64_t helping = helping_of(rank->appetite);
    if (rank->appetite.batch > 1 || rank->items == 0) return helping;
    double fit = GRANT_SECONDS * rank->items / rank->seconds;
    int64_t per_thread = fit < (double)s->most_per_thread ? (int64_t)fit : s->most_per_thread;
    return greatest(helping, least(per_thread * helping, MOST_GRANT));
}

/* Grants shrink toward the end of the job, so that no rank is left with a queue while the others are idle. */
static int64_t fair_share(const Scheduler *s, const Rank *rank) {
    int64_t left = s->tickets - s->next_ticket, helping = helping_of(rank->appetite);
    if (s->rank_count == 1) return left;
    double share = (double)left * (double)helping / (double)s->total_helping / (2 * ASKS_AHEAD);
    return least(greatest((int64_t)share, (helping + 3) / 4), left);
}

/* Whole tiles come back summed, which spares the writer. The larger the run, the more that is worth: a grant
 * may then stretch to many times its size to reach the end of a tile. */
static int64_t end_at_tile(const Scheduler *s, int64_t count, int64_t most) {
    int64_t past = (s->first_slice + s->next_ticket + count) % s->slices;
    if (past < count) return count - past;
    int64_t stretch = clamp(s->total_helping / THREADS_PER_STRETCH, 1, MOST_STRETCH);
    int64_t whole = count + s->slices - past;
    return whole <= least(least(count * stretch, MOST_GRANT), most) ? whole : count;
}

int64_t scheduler_results_in(const Scheduler *s, int64_t first, int64_t count) {
    int64_t loose = least((s->slices - (s->first_slice + first) % s->slices) % s->slices, count);
    return loose + (count - loose + s->slices - 1) / s->slices;
}

bool scheduler_grant(Scheduler *s, Grant *grant) {
    if (s->asks_answered == s->asks_made || s->next_ticket == s->tickets) return false;
    int rank = *ask_at(s, s->asks_answered);
    int64_t most = fair_share(s, &s->ranks[rank]);
    int64_t count = end_at_tile(s, least(items_for_one_grant(s, &s->ranks[rank]), most), most);
    int64_t results = scheduler_results_in(s, s->next_ticket, count);
    if (s->held > 0 && s->held + results > s->window) return false;

    *grant = (Grant){s->granted, s->next_ticket, count, rank};
    *slot_at(s, s->granted++) = (Slot){*grant, results, NULL};
    s->asks_answered++;
    s->next_ticket += count;
    s->held += results;
    return true;
}

void scheduler_deliver(Scheduler *s, int64_t serial, void *parcel, double seconds) {
    Slot *slot = slot_at(s, serial);
    slot->parcel = parcel;
    s->ranks[slot->grant.rank].seconds += seconds;
    s->ranks[slot->grant.rank].items += (double)slot->grant.count;
}

bool scheduler_idle(const Scheduler *s) { return s->released == s->granted; }

void *scheduler_oldest(const Scheduler *s) {
    return scheduler_idle(s) ? NULL : slot_at(s, s->released)->parcel;
}

bool scheduler_release(Scheduler *s) {
    if (scheduler_idle(s)) return false;
    s->held -= slot_at(s, s->released++)->results;
    return true;
}

int64_t scheduler_window(const Scheduler *s) { return s->window; }

int scheduler_writer_threads(int threads, int64_t threads_of_all_ranks) {
    return threads_of_all_ranks < THREADS_OF_LARGE_RUN ? threads : (int)greatest(threads - 2, 1);
}
