#include "run/courier.h"

#include "run/clock.h"
#include "run/post.h"
#include "run/ranks.h"

#include <math.h>

/* A run ends with a farewell from the writer to each rank, and one back. Each is its sender's last letter. */
enum { TAG_ASK, TAG_PARCEL, TAG_FAREWELL };

static const double SHORTEST_NAP_SECONDS = 0.0005, STREAMING_NAP_SECONDS = 0.0001;
enum { LONG_LETTER_BYTES = 1 << 20 };

typedef struct {
    Hub *hub;
    Post post;
    bool writer, said_farewell;
    int farewells_awaited;
    double cpu_reported, last_letter;
} Courier;

static void send_word(Courier *courier, int rank, int tag) {
    post_send(&courier->post, post_blank(&courier->post, rank, tag, 0));
}

static void send_parcel(Courier *courier, Parcel *parcel) {
    if (!courier->writer) {
        parcel->cpu_seconds = clock_cpu() - courier->cpu_reported;
        courier->cpu_reported += parcel->cpu_seconds;
    }
    Letter *letter = post_blank(&courier->post, courier->writer ? parcel->grant.rank : WRITER_RANK,
                                TAG_PARCEL, parcel_packed_size(parcel));
    parcel_pack(parcel, letter->bytes);
    post_send(&courier->post, letter);
    parcel_free(parcel, &courier->hub->pool);
}

static void send_outbox(Courier *courier, Outbox outbox) {
    if (outbox.asks || outbox.parcels.first) courier->last_letter = clock_now();
    for (int i = 0; i < outbox.asks; i++) send_word(courier, WRITER_RANK, TAG_ASK);
    for (Parcel *parcel; (parcel = queue_pop(&outbox.parcels));) send_parcel(courier, parcel);
    if (courier->said_farewell || !(courier->writer ? outbox.closing : outbox.drained)) return;
    courier->said_farewell = true;
    if (!courier->writer) send_word(courier, WRITER_RANK, TAG_FAREWELL);
    for (int rank = 1; courier->writer && rank < rank_count(); rank++) send_word(courier, rank, TAG_FAREWELL);
}

static void take_letter(Courier *courier, const Letter *letter) {
    courier->last_letter = clock_now();
    if (letter->tag == TAG_ASK) {
        hub_receive_ask(courier->hub, letter->peer);
    } else if (letter->tag == TAG_PARCEL) {
        hub_receive_parcel(courier->hub, parcel_unpack(letter->bytes, &courier->hub->pool));
    } else {
        courier->farewells_awaited--;
        hub_wind_down(courier->hub);
    }
}

/* Each waking costs the tracers some microseconds, so naps lengthen while it is quiet. But a long letter
 * moves only while both ends are calling MPI. */
static double nap_seconds(const Courier *courier) {
    if (post_bytes_under_way(&courier->post) > LONG_LETTER_BYTES) return STREAMING_NAP_SECONDS;
    return fmin(fmax(clock_now() - courier->last_letter, SHORTEST_NAP_SECONDS), COURIER_NAP_SECONDS);
}

void courier_run(Hub *hub) {
    bool writer = rank_number() == WRITER_RANK;
    Courier courier = {.hub = hub, .writer = writer, .farewells_awaited = writer ? rank_count() - 1 : 1};
    for (double nap = 0;
         courier.farewells_awaited > 0 || !courier.said_farewell || post_busy(&courier.post);) {
        send_outbox(&courier, hub_collect(hub, nap));
        const Letter *letter = post_receive(&courier.post);
        if (letter) take_letter(&courier, letter);
        nap = letter ? 0 : nap_seconds(&courier);
    }
    post_close(&courier.post);
}
