/* Counts the bytes that are asked of the C library's allocator, mmap and sbrk, by taking the place
 * of their functions. Only `size` links this in, so that no timed call pays for it.
 *
 * Each block ends with the size that was asked for, where free finds it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);
void *__sbrk(intptr_t change);

static atomic_long in_use, peak; /* signed, since code may unmap more than it was seen to map */

static void take(long size) {
    long now = atomic_fetch_add(&in_use, size) + size, before = peak;
    while (now > before && !atomic_compare_exchange_weak(&peak, &before, now))
        continue;
}

static size_t padded(size_t size) {
    return size > SIZE_MAX - sizeof size ? SIZE_MAX : size + sizeof size;
}

static void *trailer(void *block) {
    static size_t (*usable_size)(void *);
    if (!usable_size)
        usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");
    return (uint8_t *)block + usable_size(block) - sizeof(size_t);
}

static size_t size_of(void *block) {
    size_t size = 0;
    if (block)
        memcpy(&size, trailer(block), sizeof size);
    return size;
}

/* Code that wipes all of a block must not reach its trailer. */
size_t malloc_usable_size(void *block) {
    return size_of(block);
}

static void *counted(void *block, size_t size) {
    if (!block)
        return NULL;
    memcpy(trailer(block), &size, sizeof size);
    take(size);
    return block;
}

void *malloc(size_t size) {
    return counted(__libc_malloc(padded(size)), size);
}

void *calloc(size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        total = SIZE_MAX;
    return counted(__libc_calloc(1, padded(total)), total);
}

void free(void *block) {
    in_use -= size_of(block);
    __libc_free(block);
}

void *realloc(void *block, size_t size) {
    size_t before = size_of(block);
    void *moved = __libc_realloc(block, padded(size));
    if (moved)
        in_use -= before;
    return counted(moved, size);
}

void *memalign(size_t alignment, size_t size) {
    return counted(__libc_memalign(alignment, padded(size)), size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    return (*block = memalign(alignment, size)) ? 0 : ENOMEM;
}

void *valloc(size_t size) {
    return memalign(getpagesize(), size);
}

void *pvalloc(size_t size) {
    return valloc((size + getpagesize() - 1) & -(size_t)getpagesize());
}

/* The C library's allocator maps its memory by inner names, so nothing is counted twice. */
void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    void *area = (void *)syscall(SYS_mmap, address, size, protection, flags, descriptor, offset);
    if (area != MAP_FAILED && !(flags & MAP_FIXED))
        take(size);
    return area;
}

__typeof__(mmap) mmap64 __attribute__((alias("mmap")));

int munmap(void *area, size_t size) {
    int status = syscall(SYS_munmap, area, size);
    in_use -= status ? 0 : size;
    return status;
}

void *mremap(void *area, size_t before, size_t size, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *target = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    void *moved = (void *)syscall(SYS_mremap, area, before, size, flags, target);
    if (moved != MAP_FAILED)
        take(size - before);
    return moved;
}

void *sbrk(intptr_t change) {
    void *end = __sbrk(change);
    if (end != (void *)-1)
        take(change);
    return end;
}

/* The most that a function holds at once, beyond what was in use before it. */
size_t lb_heap_peak(void (*function)(void)) {
    long before = in_use;
    peak = before;
    function();
    return peak - before;
}
