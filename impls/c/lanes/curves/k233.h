/* NIST K-233: y^2 + xy = x^3 + 1 over F(2^233) (FIPS 186-4, appendix D.1.3). */
#ifndef LANES_K233_H
#define LANES_K233_H

#define FIELD_HEADER "f233.h"
#define TAU_NORM 2
#define DIGITS 59

/* clang-format off */

#define CURVE_GENERATOR \
    "\x01\x72\x32\xba\x85\x3a\x7e\x73\x1a\xf1\x29\xf2\x2f\xf4\x14\x95\x63\xa4\x19\xc2\x6b\xf5" \
    "\x0a\x4c\x9d\x6e\xef\xad\x61\x26\x01\xdb\x53\x7d\xec\xe8\x19\xb7\xf7\x0f\x55\x5a\x67\xc4" \
    "\x27\xa8\xcd\x9b\xf1\x8a\xeb\x9b\x56\xe0\xc1\x10\x56\xfa\xe6\xa3"

#define SPLIT_RECIPROCALS \
    {{0xe974eb7675acc618, 0x805b961da3b46581, 0x000000000000064a}, \
     {0x79966d7dcb1ecea9, 0xae5af5c6dc2d5428, 0x0000000000001105}}
#define SPLIT_BASIS \
    {{{0x25cd3f0b458a44c5, 0xfffcdabfd234f12e, 0xffffffffffffffff}, \
      {0xe955ebc334c9411a, 0xfff77d28d2851c91, 0xffffffffffffffff}}, \
     {{0xacde987b24083d6f, 0xfff21f91d2d547f5, 0xffffffffffffffff}, \
      {0xda32c0f4ba75bb3b, 0x000325402dcb0ed1, 0x0000000000000000}}}

/* clang-format on */

#endif
