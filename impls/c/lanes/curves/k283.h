/* NIST K-283: y^2 + xy = x^3 + 1 over F(2^283) (FIPS 186-4, appendix D.1.3). */
#ifndef LANES_K283_H
#define LANES_K283_H

#define FIELD_HEADER "f283.h"
#define TAU_NORM 2
#define DIGITS 72

/* clang-format off */

#define CURVE_GENERATOR \
    "\x05\x03\x21\x3f\x78\xca\x44\x88\x3f\x1a\x3b\x81\x62\xf1\x88\xe5\x53\xcd\x26\x5f\x23\xc1" \
    "\x56\x7a\x16\x87\x69\x13\xb0\xc2\xac\x24\x58\x49\x28\x36\x01\xcc\xda\x38\x0f\x1c\x9e\x31" \
    "\x8d\x90\xf9\x5d\x07\xe5\x42\x6f\xe8\x7e\x45\xc0\xe8\x18\x46\x98\xe4\x59\x62\x36\x4e\x34" \
    "\x11\x61\x77\xdd\x22\x59"

#define SPLIT_RECIPROCALS \
    {{0x4f058caaa8aa7981, 0x8762cf568284055d, 0x0003d29268c1402a}, \
     {0x2e17b84a099ef543, 0xbc5e83c3fc7193ef, 0x0006a2623a904370}}
#define SPLIT_BASIS \
    {{{0xcb0214cd6705c577, 0x16b95cf8c9787d59, 0xffffffffffffeb16}, \
      {0x78071cd821a3d090, 0x3b8adf791e8742f8, 0xfffffffffffff2bb}}, \
     {{0xf00e39b04347a120, 0x7715bef23d0e85f0, 0xffffffffffffe576}, \
      {0xad05080aba9e0b19, 0x24d18280550ec59e, 0x00000000000007a5}}}

/* clang-format on */

#endif
