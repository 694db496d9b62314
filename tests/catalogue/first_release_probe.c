/* Names each header of the first release's curve layer, and its functions with their types. Prints
 * G if lambda_from_ld, which no variant calls, takes the generator there and back. */
#include <stdio.h>
#include <string.h>

#include "curve/k283.h"
#include "curve/lambda.h"
#include "koblitz-regular/recode.h"
#include "window-tnaf/recode.h"

int32_t (*residues[])(const ztau *) = {digit_residue, digit_signed_residue};
void (*subtract)(ztau *, int32_t) = digit_subtract;
void (*from_affine[])(ld_point *, const affine_point *) = {digit_multiples_var, ld_from_affine};
void (*regular)(int8_t *, const ztau *) = regular_recode;
int (*window)(int8_t *, const ztau *) = window_recode_var;
void (*unary[])(ld_point *, const ld_point *) = {ld_negate, ld_frobenius, ld_double};
void (*frobenius)(lambda_point *, const lambda_point *, int) = lambda_frobenius;
void (*add)(lambda_point *, const lambda_point *, const lambda_affine *) = lambda_add_mixed;

int main(void) {
    ld_point ld;
    lambda_affine affine;
    lambda_point projective;
    affine_point back;
    ld_from_affine(&ld, &CURVE_GENERATOR);
    lambda_from_ld(&affine, &ld, 1);
    lambda_from_affine(&projective, &affine);
    lambda_to_xy(&back, &projective);

    uint8_t before[2 * GF_BYTES], after[2 * GF_BYTES];
    affine_encode(before, &CURVE_GENERATOR);
    affine_encode(after, &back);
    puts(memcmp(before, after, sizeof before) ? "another point" : "G");
    return 0;
}
