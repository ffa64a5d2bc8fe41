#include "run/messages.h"

#include "run/memory.h"

static void push(Message **list, Message *message) {
    message->next = *list;
    *list = message;
}

Message *messages_new(Messages *messages, int peer, int tag, size_t size) {
    Message *message = messages->spare ? messages->spare : allocate(1, sizeof *message);
    messages->spare = message->next;
    if (size > message->capacity) {
        free(message->bytes);
        message->capacity = size + size / 4;
        message->bytes = allocate(message->capacity, 1);
    }
    message->peer = peer;
    message->tag = tag;
    message->size = size;
    return message;
}

void messages_send(Messages *messages, Message *message) {
    pthread_mutex_lock(&messages->ranks->mpi);
    MPI_Isend(message->bytes, (int)message->size, MPI_BYTE, message->peer, message->tag,
              messages->ranks->channels[messages->channel], &message->request);
    pthread_mutex_unlock(&messages->ranks->mpi);
    push(&messages->sending, message);
}

/* Lists have the newest message first. */
static bool must_wait_its_turn(const Message *message) {
    for (const Message *older = message->next; older && message->size; older = older->next)
        if (older->peer == message->peer) return true;
    return false;
}

/* Moves the first finished message from *link on to the spare ones, and returns the link that held it, or
 * NULL. */
static Message **retire_one(Messages *messages, Message **link) {
    for (; *link; link = &(*link)->next) {
        Message *message = *link;
        int done = 0;
        MPI_Test(&message->request, &done, MPI_STATUS_IGNORE);
        if (!done || must_wait_its_turn(message)) continue;
        *link = message->next;
        push(&messages->spare, message);
        return link;
    }
    return NULL;
}

static bool begin_receiving(Messages *messages) {
    int found = 0, size = 0;
    MPI_Message matched;
    MPI_Status status;
    /* Open MPI reads the network only after a probe has found nothing, so what came during a sleep needs two
     * probes.
     */
    for (int attempt = 0; attempt < 2 && !found; attempt++)
        MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, messages->ranks->channels[messages->channel], &found,
                    &matched, &status);
    if (!found) return false;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Message *message = messages_new(messages, status.MPI_SOURCE, status.MPI_TAG, (size_t)size);
    MPI_Imrecv(message->bytes, size, MPI_BYTE, &matched, &message->request);
    push(&messages->receiving, message);
    return true;
}

const Message *messages_receive(Messages *messages) {
    pthread_mutex_lock(&messages->ranks->mpi);
    for (Message **link = &messages->sending; link;) link = retire_one(messages, link);
    bool arrived;
    do arrived = retire_one(messages, &messages->receiving);
    while (!arrived && begin_receiving(messages));
    pthread_mutex_unlock(&messages->ranks->mpi);
    return arrived ? messages->spare : NULL;
}

bool messages_busy(const Messages *messages) { return messages->sending || messages->receiving; }

size_t messages_bytes_under_way(const Messages *messages) {
    size_t bytes = 0;
    for (const Message *message = messages->sending; message; message = message->next) bytes += message->size;
    for (const Message *message = messages->receiving; message; message = message->next)
        bytes += message->size;
    return bytes;
}

void messages_close(Messages *messages) {
    while (messages->spare) {
        Message *message = messages->spare;
        messages->spare = message->next;
        free(message->bytes);
        free(message);
    }
}
