/* Helper threads that each compute one part of a product, for as long as the process lives. One
 * thread at a time may call these functions. */
#ifndef TEAM_H
#define TEAM_H

#include "curve/lopez_dahab.h"

#define TEAM_MAX_CORES 4

/* q = the part of kP that falls to this core. */
typedef void team_work(ld_point *q, int core, const uint8_t *k, const affine_point *p);

/* Starts a helper for each core but core 0, which is the caller. Returns 0 on success. */
int team_start(team_work *work, int cores);

/* Does the work on every core, and leaves core i's part in q[i]. k and p are encoded. */
void team_run(ld_point *q, const uint8_t *k, const uint8_t *p);

#endif
