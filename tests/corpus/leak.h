/* Each other file defines this twice: with LEAKY, and as its clean twin. The line that leaks says
 * so in a comment. */
#ifndef LEAK_H
#define LEAK_H

#include <ladderboard.h>

extern volatile uint32_t sink;

void handle(const uint8_t *secret, const uint8_t *public_input);

#endif
