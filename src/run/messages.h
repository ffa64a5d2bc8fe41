/* Non-blocking, two-sided messages between ranks. Each thread needs a Messages of its own. */
#ifndef KILN_RUN_MESSAGES_H
#define KILN_RUN_MESSAGES_H

#include "run/ranks.h"

#include <stddef.h>

typedef struct Message {
    struct Message *next;
    MPI_Request request;
    int peer, tag;
    char *bytes;
    size_t size, capacity;
} Message;

/* Start with only the ranks and the channel set. */
typedef struct {
    Ranks *ranks;
    Channel channel;
    Message *sending, *receiving, *spare;
} Messages;

/* A message for the caller to fill in and send. */
Message *messages_new(Messages *messages, int peer, int tag, size_t size);
void messages_send(Messages *messages, Message *message);
/* A message that has arrived whole, or NULL; it lasts until the next call. One peer's messages keep their
 * order, but an empty one may overtake. Call this often: it also moves the outgoing messages along. */
const Message *messages_receive(Messages *messages);
/* Whether any message is partly sent or partly received. */
bool messages_busy(const Messages *messages);
size_t messages_bytes_under_way(const Messages *messages);
void messages_close(Messages *messages);

#endif
