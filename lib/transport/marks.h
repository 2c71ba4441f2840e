/* Work that NCCL has queued may stall while the program waits in a call of its own, where the
 * library cannot see it. So an event is recorded after each exchange or reduction. A thread finds
 * the oldest event that has not completed, and tells the watchdog to time it. */
#ifndef OVL_TRANSPORT_MARKS_H
#define OVL_TRANSPORT_MARKS_H

#include "transport/transport.h"

typedef struct ovl_marks ovl_marks;

/* Leaves *marks null if there is no timeout. Close follows a failed open too. */
ovl_status ovl_marks_open(ovl_transport *transport, ovl_marks **marks);
void ovl_marks_close(ovl_marks *marks);

/* Marks the end of the stream's work. A null exchange stands for a reduction. */
ovl_status ovl_marks_add(ovl_marks *marks, const ovl_exchange *exchange, void *stream);

#endif
