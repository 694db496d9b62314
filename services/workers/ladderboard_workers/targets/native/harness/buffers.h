/* The buffers that a call sees: between canaries, between unmapped pages, and at odd addresses
 * unless the code was written for a tool that aligns them. */
#ifndef BUFFERS_H
#define BUFFERS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define GUARD_BYTES (1 << 20)
#define ROOM_BYTES (5 << 20)
#define CANARY_BYTES 64

struct buffer {
    uint8_t *room, *data;
    size_t size;
};

static inline void *map_guarded(size_t size) {
    uint8_t *area =
        mmap(NULL, size + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED || mprotect(area + GUARD_BYTES, size, PROT_READ | PROT_WRITE))
        abort();
    return area + GUARD_BYTES;
}

static inline size_t bytes_after(const struct buffer *buffer) {
    return buffer->room + ROOM_BYTES - (buffer->data + buffer->size);
}

static inline void place(struct buffer *buffer, size_t size, bool aligned) {
    size_t start = ROOM_BYTES - CANARY_BYTES - size;
    buffer->size = size;
    buffer->data = buffer->room + (aligned ? start / 64 * 64 : start | 1);
}

/* Covers the data too, so that an answer cannot be left over from the call before. */
static inline void paint(const struct buffer *buffer, uint8_t canary) {
    memset(buffer->data - CANARY_BYTES, canary, CANARY_BYTES + buffer->size + bytes_after(buffer));
}

static inline bool all_equal(const uint8_t *bytes, size_t size, uint8_t value) {
    return bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static inline bool intact_before(const struct buffer *buffer, uint8_t canary) {
    return all_equal(buffer->data - CANARY_BYTES, CANARY_BYTES, canary);
}

static inline bool intact_after(const struct buffer *buffer, uint8_t canary) {
    return all_equal(buffer->data + buffer->size, bytes_after(buffer), canary);
}

static inline bool in_guard_after(const struct buffer *buffer, const void *address) {
    return (uintptr_t)address - (uintptr_t)(buffer->room + ROOM_BYTES) < GUARD_BYTES;
}

#endif
