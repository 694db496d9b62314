/* The memory that the harness shares with the worker. exchange.py mirrors it.
 *
 * The worker fills in a request and writes a byte to one pipe. The harness makes the calls, fills
 * in the reply and writes a byte to another. Expected answers never come here. */
#ifndef EXCHANGE_H
#define EXCHANGE_H

#include <stdint.h>

#define EXCHANGE_BYTES (16 << 20)
#define MAX_INPUTS 3
#define OUT MAX_INPUTS /* the output's index among the buffers */
#define BUFFERS (MAX_INPUTS + 1)

enum problem { NONE, RETURNED, WROTE_AFTER, WROTE_BEFORE, CHANGED_INPUT, TOUCHED_GUARD };

/* Taken before each slice of calls, and after the last. All but the last two are in ticks. */
struct probe {
    uint64_t chain, sentinel, empty, wall_ns, cpu_ns;
};

struct exchange {
    /* The request. Offsets are from the start of this structure. */
    uint64_t calls, count, slice_calls, probe_steps, measure_stack;
    uint64_t size[BUFFERS], offset[BUFFERS], ticks_offset, probes_offset;
    /* The reply. */
    uint64_t call, problem, buffer, out_of_memory, stack_bytes, declassified, started;
    int64_t returned;
};

#endif
