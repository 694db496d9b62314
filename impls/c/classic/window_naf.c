/* Algorithm 14: the window NAF method. Cost: 3 + m/5 additions and 1 + m doublings. */
#include "naf.h"

enum { W = 4, STORED = 1 << (W - 2) };

void multiply_var(affine_point *r, const uint8_t *k, const affine_point *p) {
    /* Step 1. */
    affine_point table[STORED] = {*p}, twice;
    affine_add_var(&twice, p, p);
    for (int i = 1; i < STORED; i++) {
        affine_add_var(&table[i], &table[i - 1], &twice);
    }
    naf_multiply_var(r, k, table, W);
}
