/* Drives the real scheduler with simulated ranks and measured costs, and prints how busy it keeps the cores.
 * docs/scaling.md describes the model.
 *
 *     mpirun -n 2 scheduler_simulation JOB [KEY=VALUE...] */
#include "run/memory.h"
#include "run/mpi_progress.h"
#include "run/ranks.h"
#include "scheduler_costs.h"

#include <inttypes.h>
#include <kiln/process.h>
#include <unistd.h>

static const double JOB_SECONDS = 60, NETWORK_SECONDS = 50e-6, NETWORK_BYTES_PER_SECOND = 12.5e9;
static const double DISK_BYTES_PER_SECOND = 500e6;
enum { NODE_CORES = 64, ONE_SLOW_NODE_IN = 10, SLOWDOWN = 2 };

typedef struct SimulatedBatch {
    struct SimulatedBatch *next;
    Grant grant;
    int64_t begun, ended;
    double seconds;
    int64_t splat_sums; /* the sets that it has */
    double unsent_splat_bytes;
} SimulatedBatch;

typedef enum {
    REQUEST_ARRIVES,
    REQUEST_READ,
    GRANT_ARRIVES,
    ITEM_ENDS,
    SPLATS_ARRIVE,
    BATCH_ARRIVES,
    BATCH_READ,
    REDUCTION_ENDS
} EventType;

typedef struct {
    double time;
    EventType type;
    int rank;
    SimulatedBatch *batch;
} Event;

typedef struct {
    SimulatedBatch *first, *last;
    int idle_threads;
    double slowness;
    int64_t free_splat_sums;
} Rank;

/* A thread of the writer that does one thing at a time. */
typedef struct {
    double free_at, busy;
} Server;

typedef struct {
    const Costs *costs;
    Tiling tiling;
    double time_scale; /* a simulated slice's time over a measured one's */
    double light_item_seconds;
    Scheduler *scheduler;
    Rank *ranks;
    Event *events; /* a binary heap */
    size_t event_count;
    double now, tracing;
    Server mpi, writer;
    bool reducing;
} Cluster;

static void at(Cluster *cluster, double time, EventType type, int rank, SimulatedBatch *batch) {
    size_t i = cluster->event_count++;
    for (; i > 0 && cluster->events[(i - 1) / 2].time > time; i = (i - 1) / 2)
        cluster->events[i] = cluster->events[(i - 1) / 2];
    cluster->events[i] = (Event){time, type, rank, batch};
}

static Event next_event(Cluster *cluster) {
    Event *events = cluster->events, first = events[0], last = events[--cluster->event_count];
    size_t i = 0;
    for (size_t child = 1; child < cluster->event_count; i = child, child = 2 * i + 1) {
        child += child + 1 < cluster->event_count && events[child + 1].time < events[child].time;
        if (events[child].time >= last.time) break;
        events[i] = events[child];
    }
    events[i] = last;
    return first;
}

static double occupy(const Cluster *cluster, Server *server, double seconds) {
    server->busy += seconds;
    return server->free_at = fmax(server->free_at, cluster->now) + seconds;
}

/* At worst the receiver has just begun a nap. */
static double arrival(double sent) { return sent + NETWORK_SECONDS + LONGEST_POLL_SECONDS; }

/* Slices and passes take turns with the times that were measured for their tile. -1 for a light item. */
static int64_t measured_item(const Cluster *cluster, int64_t index) {
    int64_t tiles = cluster->tiling.tile_count, pass_items = items_in_pass(&cluster->tiling);
    WorkItem item = item_at(&cluster->tiling, index % pass_items);
    int64_t turn = index / pass_items * cluster->tiling.slices + item.slice;
    return is_light_item(item) ? -1 : turn % (cluster->costs->item_count / tiles) * tiles + item.tile;
}

/* Light items are alike but for chance, which is taken to change their time by up to a quarter. */
static double item_seconds(const Cluster *cluster, int64_t index) {
    int64_t measured = measured_item(cluster, index);
    return measured < 0 ? cluster->light_item_seconds * (0.75 + 0.5 * fmod((double)index * M_SQRT2, 1))
                        : cluster->costs->item_seconds[measured] * cluster->time_scale;
}

static double tile_results_in(const Cluster *cluster, const SimulatedBatch *batch) {
    return (double)(scheduler_results_in(cluster->scheduler, batch->grant.first, batch->grant.count) -
                    batch->splat_sums);
}

static double seconds_to_read(const Cluster *cluster, const SimulatedBatch *batch) {
    double bytes = 0, slices = 0;
    for (int64_t i = 0; i < batch->grant.count; i++) {
        int64_t measured = measured_item(cluster, batch->grant.first + i);
        if (measured >= 0) bytes += cluster->costs->item_bytes[measured], slices++;
    }
    bytes *= tile_results_in(cluster, batch) / fmax(slices, 1);
    return cluster->costs->message_seconds +
           bytes * fmax(cluster->costs->byte_seconds, 1 / NETWORK_BYTES_PER_SECOND);
}

static double seconds_to_reduce(const Cluster *cluster, const SimulatedBatch *batch) {
    int64_t groups = batch->splat_sums - batch->grant.group_goes_on;
    return tile_results_in(cluster, batch) * cluster->costs->reduction_seconds +
           (double)(groups * cluster->tiling.splat_sums) * cluster->costs->group_seconds;
}

/* A rank sends more only when the writer has taken what was under way. No part is taken to be empty. */
static void read_splats(Cluster *cluster, int rank, SimulatedBatch *batch) {
    double bytes = fmin(batch->unsent_splat_bytes, LONG_MESSAGE_BYTES);
    double read = occupy(cluster, &cluster->mpi,
                         bytes * fmax(cluster->costs->splat_byte_seconds, 1 / NETWORK_BYTES_PER_SECOND));
    batch->unsent_splat_bytes -= bytes;
    at(cluster, read + 2 * NETWORK_SECONDS + STREAMING_POLL_SECONDS,
       batch->unsent_splat_bytes > 0 ? SPLATS_ARRIVE : BATCH_ARRIVES, rank, batch);
}

static void send_to_writer(Cluster *cluster, EventType arrives, EventType read, int rank,
                           SimulatedBatch *batch) {
    if (rank == WRITER_RANK)
        at(cluster, cluster->now, read, rank, batch);
    else
        at(cluster, arrival(cluster->now), arrives, rank, batch);
}

static void start_items(Cluster *cluster, int number) {
    for (Rank *rank = &cluster->ranks[number]; rank->idle_threads > 0 && rank->first; rank->idle_threads--) {
        SimulatedBatch *batch = rank->first;
        if (!batch->begun && number != WRITER_RANK) {
            if (batch->splat_sums > rank->free_splat_sums) return;
            rank->free_splat_sums -= batch->splat_sums;
        }
        double seconds = item_seconds(cluster, batch->grant.first + batch->begun++) * rank->slowness;
        batch->seconds += seconds;
        cluster->tracing += seconds;
        at(cluster, cluster->now + seconds, ITEM_ENDS, number, batch);
        if (batch->begun < batch->grant.count) continue;
        rank->first = batch->next;
        send_to_writer(cluster, REQUEST_ARRIVES, REQUEST_READ, number, NULL);
    }
}

static void grant_and_reduce(Cluster *cluster) {
    for (Grant grant; scheduler_grant(cluster->scheduler, &grant);) {
        SimulatedBatch *batch = allocate(1, sizeof *batch);
        batch->grant = grant;
        batch->splat_sums = scheduler_light_results_in(cluster->scheduler, grant.first, grant.count);
        batch->unsent_splat_bytes =
            (double)(batch->splat_sums * cluster->tiling.splat_sums) * sizeof(int64_t);
        double time = grant.rank == WRITER_RANK
                          ? cluster->now
                          : arrival(occupy(cluster, &cluster->mpi, cluster->costs->message_seconds));
        at(cluster, time, GRANT_ARRIVES, grant.rank, batch);
    }
    SimulatedBatch *oldest = scheduler_oldest(cluster->scheduler);
    if (!oldest || cluster->reducing) return;
    cluster->reducing = true;
    at(cluster, occupy(cluster, &cluster->writer, seconds_to_reduce(cluster, oldest)), REDUCTION_ENDS,
       WRITER_RANK, oldest);
}

static void handle(Cluster *cluster, Event event) {
    Rank *rank = &cluster->ranks[event.rank];
    SimulatedBatch *batch = event.batch;
    switch (event.type) {
    case REQUEST_ARRIVES:
        at(cluster, occupy(cluster, &cluster->mpi, cluster->costs->message_seconds), REQUEST_READ, event.rank,
           NULL);
        break;
    case REQUEST_READ:
        scheduler_request(cluster->scheduler, event.rank);
        break;
    case GRANT_ARRIVES:
        *(rank->first ? &rank->last->next : &rank->first) = batch;
        rank->last = batch;
        break;
    case ITEM_ENDS:
        rank->idle_threads++;
        if (++batch->ended == batch->grant.count)
            send_to_writer(cluster, batch->splat_sums ? SPLATS_ARRIVE : BATCH_ARRIVES, BATCH_READ, event.rank,
                           batch);
        break;
    case SPLATS_ARRIVE:
        read_splats(cluster, event.rank, batch);
        break;
    case BATCH_ARRIVES:
        rank->free_splat_sums += batch->splat_sums;
        at(cluster, occupy(cluster, &cluster->mpi, seconds_to_read(cluster, batch)), BATCH_READ, event.rank,
           batch);
        break;
    case BATCH_READ:
        scheduler_deliver(cluster->scheduler, batch->grant.serial, batch, batch->seconds);
        break;
    case REDUCTION_ENDS:
        scheduler_release(cluster->scheduler);
        cluster->reducing = false;
        free(batch);
        break;
    }
    start_items(cluster, event.rank);
    grant_and_reduce(cluster);
}

typedef struct {
    int spp, cores, threads;
    int speed;       /* of tracing, over the measured one */
    int light_paths; /* for each path from the camera, and as dear */
} Case;

static void simulate(const Costs *costs, Case run) {
    int cores = run.cores, threads = run.threads, rank_total = cores / threads;
    SensorGrid grid = costs->grid;
    grid.light_paths = (int64_t)run.light_paths * grid.width * grid.height * run.spp;
    Cluster cluster = {.costs = costs,
                       .tiling = tiling_of(&grid, 1, run.spp),
                       .ranks = allocate((size_t)rank_total, sizeof(Rank))};
    cluster.time_scale =
        (double)slice_start(&cluster.tiling, 1) / (double)costs->tiling.spp_per_pass / run.speed;
    Capacity *capacities = allocate((size_t)rank_total, sizeof *capacities);
    for (int i = 0; i < rank_total; i++) {
        bool slow = i * threads / NODE_CORES % ONE_SLOW_NODE_IN == 1;
        capacities[i] = (Capacity){i == WRITER_RANK ? scheduler_writer_threads(threads, cores) : threads, 1};
        cluster.ranks[i] = (Rank){.idle_threads = capacities[i].threads,
                                  .slowness = slow ? SLOWDOWN : 1,
                                  .free_splat_sums = splat_sums_allowed(&cluster.tiling, capacities[i])};
    }
    int64_t pass_items = items_in_pass(&cluster.tiling), light_items = cluster.tiling.light_items;
    double tile_seconds = costs->mean_item_seconds * cluster.time_scale * (double)(pass_items - light_items);
    cluster.light_item_seconds = light_items ? run.light_paths * tile_seconds / (double)light_items : 0;
    int64_t passes = (int64_t)ceil(JOB_SECONDS * cores / (tile_seconds * (1 + run.light_paths)));
    cluster.scheduler =
        scheduler_create(&(Workload){cluster.tiling, 0, passes * pass_items, capacities, rank_total});
    /* Each event belongs to a grant, a request or a thread. */
    cluster.events = allocate(
        (size_t)(scheduler_window(cluster.scheduler) + (int64_t)(REQUESTS_AHEAD + 1) * cores), sizeof(Event));
    for (int i = 1; i <= rank_total * REQUESTS_AHEAD; i++)
        if (i % rank_total != WRITER_RANK || i == rank_total)
            send_to_writer(&cluster, REQUEST_ARRIVES, REQUEST_READ, i % rank_total, NULL);
    while (cluster.event_count > 0) {
        Event event = next_event(&cluster);
        cluster.now = event.time;
        handle(&cluster, event);
    }
    double seconds = cluster.now + costs->write_seconds + costs->file_bytes / DISK_BYTES_PER_SECOND;
    printf("| %d | %" PRId64 " | %d x %d | %d | %d | %.1f%% | %.0f%% | %.0f%% |\n", run.spp, passes,
           rank_total, threads, run.speed, run.light_paths, 100 * cluster.tracing / (cores * seconds),
           100 * cluster.mpi.busy / seconds, 100 * cluster.writer.busy / seconds);
    (void)fflush(stdout);
    scheduler_free(cluster.scheduler);
    free(cluster.events);
    free(cluster.ranks);
    free(capacities);
}

static void report(const Costs *costs) {
    double slowest = 0;
    for (int64_t i = 0; i < costs->item_count; i++) slowest = fmax(slowest, costs->item_seconds[i]);
    printf("Measured: an item takes %.1f ms (at most %.0f) and %.0f kB; a reduction %.1f us; a message %.1f "
           "us and "
           "%.2f GB/s; the file %.2f s.\nSplat sums are received at %.2f GB/s, and reduced at %.2f GB/s.\n\n"
           "Simulated:\n\n",
           1e3 * costs->mean_item_seconds, 1e3 * slowest, costs->mean_item_bytes / 1e3,
           1e6 * costs->reduction_seconds, 1e6 * costs->message_seconds, 1e-9 / costs->byte_seconds,
           costs->write_seconds, 1e-9 / costs->splat_byte_seconds,
           1e-9 * sizeof(int64_t) / costs->group_seconds);
    puts("| spp_per_pass | passes | ranks x threads | speed | light paths | cores busy | MPI thread busy | "
         "writer thread busy |");
    puts("|---|---|---|---|---|---|---|---|");
    static const Case cases[] = {{32, 4096, 64, 1, 0},   {1024, 4096, 64, 1, 0},  {1024, 4096, 8, 1, 0},
                                 {1024, 4096, 1, 1, 0},  {1024, 16384, 64, 1, 0}, {32, 4096, 64, 8, 0},
                                 {1024, 4096, 64, 8, 0}, {32, 4096, 64, 1, 1},    {1024, 4096, 64, 1, 1},
                                 {32, 4096, 32, 1, 1},   {1024, 4096, 32, 1, 1},  {1024, 4096, 8, 1, 1},
                                 {32, 4096, 64, 8, 1},   {1024, 4096, 64, 8, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) simulate(costs, cases[i]);
}

int main(int argc, char **argv) {
    KilnError error = {0};
    KilnJob *job = NULL;
    Costs costs = {0};
    char scratch[64];
    (void)snprintf(scratch, sizeof scratch, "scheduler-simulation-%d.h5", getpid());
    kiln_start();
    if (argc < 2 || kiln_process_context()->ranks.count != 2)
        fail(&error, KILN_BAD_INPUT, "usage: mpirun -n 2 %s JOB [KEY=VALUE...]", argv[0]);
    else
        job = kiln_job_load(argv[1], (const char *const *)argv + 2, (size_t)argc - 2, &error);
    if (job && costs_measure(job, scratch, &costs, &error) && kiln_is_writer()) report(&costs);
    if (error.status != KILN_OK && kiln_is_writer()) (void)fprintf(stderr, "%s\n", error.message);
    costs_free(&costs);
    kiln_job_free(job);
    kiln_finish();
    return (int)error.status;
}
