/* What lib.rs exports. A point has 64 bytes, and crrl's scalar has 32, lowest first. */
#include <ladderboard.h>

int crrl_raw(uint8_t *out, const uint8_t *k, const uint8_t *p, size_t dimensions);
void crrl_import(uint8_t *out, const uint8_t *p);
void crrl_export(uint8_t *out, const uint8_t *p);
