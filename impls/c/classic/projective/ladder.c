/* ladder.h in projective coordinates, which the constant-time ladders use too. */
#include "../ladder.h"

void montgomery_step_var(x_point *r0, x_point *r1, const gf x) {
    ladder_step(r0, r1, x);
}

void montgomery_recover_var(affine_point *q, const x_point *r0, const x_point *r1,
                            const affine_point *p) {
    ladder_recover(q, r0, r1, p);
}
