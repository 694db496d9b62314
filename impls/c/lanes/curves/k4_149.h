/* y^2 + xy = x^3 + u x^2 + u over F(4^149) (Oliveira et al., J. Cryptology, section 7.1). */
#ifndef LANES_K4_149_H
#define LANES_K4_149_H

#define FIELD_HEADER "f149.h"
#define TAU_NORM 4
#define DIGITS 66

/* clang-format off */

#define CURVE_GENERATOR \
    "\x06\xb1\x34\x67\x96\x11\x16\x46\x29\xa0\x3d\xf6\x03\x30\xff\x53\x60\xbe\xd4\x1b\xe9\x39" \
    "\x44\xce\xcf\x3a\x69\x76\x21\xe1\x72\xb1\x83\x29\x58\xb3\x04\x08\x10\xec\xef\x7b\xe0\xfb" \
    "\xc2\x5c\xf3\xd5\x74\xd6\x82\x6f\xcc\x0d\x93\x17\xd0\x03\x2f\x40\xdd\x1e\x80\xf0\x7d\x8c" \
    "\x66\x68\x5d\xe8\x96\x8f\x4b\x6a\xe6\xbd"

#define SPLIT_RECIPROCALS \
    {{0x2064c8c12ea9d6e5, 0x5b7817ff729a8c6f, 0x0000000000000001}, \
     {0x5eb7c1b5c4cb3bfa, 0x4a55af94af651914, 0x0000000000000000}}
#define SPLIT_BASIS \
    {{{0x07194af934292e29, 0x78fd4f7505f903ad, 0xffffffffffffffff}, \
      {0x01ebb602ecce3f28, 0x1ce20f61e6c0758e, 0x0000000000000000}}, \
     {{0xff6a72ed80f03189, 0x057511ed6af72d74, 0xffffffffffffffff}, \
      {0x07194af934292e29, 0x78fd4f7505f903ad, 0xffffffffffffffff}}}

/* clang-format on */

#endif
