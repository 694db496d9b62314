/* Single-steps a call with the trap flag. For each instruction it notes the address, and a digest
 * of the operands that must not depend on a secret. The worker says which those are, once for each
 * instruction. stepper.py mirrors the structures. */
#ifndef STEPPER_H
#define STEPPER_H

#include "buffers.h"
#include "exchange.h"

#include <signal.h>
#include <unistd.h>

#define OPERANDS 4
#define CODE_BYTES 16
#define MAILBOX_STEPS 4096
#define NO_REGISTER 0xff

enum operand_kind { UNUSED, ADDRESS, MEMORY, REGISTER, VECTOR, DECLASSIFIED, CLIENT_REQUEST };

/* Registers are numbered as in mcontext_t. */
struct operand {
    uint8_t kind, base, index, scale;
    uint32_t bytes;
    uint64_t displacement;
};

struct instruction {
    uint64_t address;
    struct operand operand[OPERANDS];
};

struct mailbox {
    uint64_t image, declassifier, steps, stop;
    struct instruction unknown;
    uint8_t code[CODE_BYTES];
    struct {
        uint64_t address, digest;
    } step[MAILBOX_STEPS];
};

#ifdef __x86_64__
#include <cpuid.h>
#include <ucontext.h>

#define TRAP_FLAG 0x100
#define KNOWN_SLOTS (1 << 19) /* stepper.py stops before half are taken */

/* Requests to memcheck */
enum { MAKE_DEFINED = 0x4d430002, MAKE_DEFINED_IF_ADDRESSABLE = 0x4d43000b };

/* The layout of XSAVE */
enum { XMM_OFFSET = 160, PRESENT_OFFSET = 512, XMM = 1, YMM = 2, ZMM = 6, ZMM_16_TO_31 = 7 };

static struct mailbox *mailbox;
static struct instruction *known;
static unsigned state_offset[ZMM_16_TO_31 + 1];

static void consult_worker(void);

static inline const struct instruction *look_up(uint64_t address) {
    uint64_t slot = address;
    while (known[slot %= KNOWN_SLOTS].address && known[slot].address != address)
        slot += 4099;
    if (!known[slot].address) {
        mailbox->unknown.address = address;
        memcpy(mailbox->code, (const void *)address, CODE_BYTES);
        consult_worker();
        known[slot] = mailbox->unknown;
        mailbox->unknown.address = 0;
    }
    return &known[slot];
}

static inline uint8_t vector_byte(const uint8_t *state, unsigned number, unsigned at) {
    unsigned part = number >= 16 ? ZMM_16_TO_31 : at >= 32 ? ZMM : at >= 16 ? YMM : XMM;
    unsigned size = part == ZMM_16_TO_31 ? 64 : part == ZMM ? 32 : 16;
    bool is_zero = !(state[PRESENT_OFFSET] >> part & 1);
    return is_zero ? 0 : state[state_offset[part] + number % 16 * size + at % size];
}

static inline uint64_t mixed(uint64_t digest, uint64_t value) {
    digest = (digest ^ value) * 0x9e3779b97f4a7c15;
    return digest ^ digest >> 32;
}

static inline uint64_t with_bytes(uint64_t digest, uint64_t address, uint64_t length) {
    for (uint64_t at = 0; at < length; at++)
        digest = mixed(digest, ((const uint8_t *)address)[at]);
    return digest;
}

static inline uint64_t with_operand(uint64_t digest, const struct operand *operand,
                                    const mcontext_t *state) {
    const uint64_t *request = (const uint64_t *)state->gregs[REG_RAX];
    if (operand->kind == DECLASSIFIED)
        return with_bytes(digest, state->gregs[REG_RDI], state->gregs[REG_RSI]);
    if (operand->kind == CLIENT_REQUEST &&
        (request[0] == MAKE_DEFINED || request[0] == MAKE_DEFINED_IF_ADDRESSABLE))
        return with_bytes(digest, request[1], request[2]);
    if (operand->kind == CLIENT_REQUEST)
        return digest;
    if (operand->kind == VECTOR) {
        for (unsigned at = 0; at < operand->bytes; at++)
            digest = mixed(digest, vector_byte((const uint8_t *)state->fpregs, operand->base, at));
        return digest;
    }
    uint64_t sum = operand->displacement, value = 0;
    if (operand->base != NO_REGISTER)
        sum += state->gregs[operand->base];
    if (operand->index != NO_REGISTER)
        sum += (uint64_t)state->gregs[operand->index] * operand->scale;
    memcpy(&value, operand->kind == MEMORY ? (const void *)sum : &sum, operand->bytes);
    return mixed(digest, value);
}

static inline void on_step(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    mcontext_t *state = &((ucontext_t *)context)->uc_mcontext;
    const struct instruction *next = look_up(state->gregs[REG_RIP]);
    uint64_t digest = 0;
    for (int i = 0; i < OPERANDS && next->operand[i].kind; i++)
        digest = with_operand(digest, &next->operand[i], state);
    mailbox->step[mailbox->steps].address = next->address;
    mailbox->step[mailbox->steps].digest = digest;
    if (++mailbox->steps == MAILBOX_STEPS)
        consult_worker();
    if (mailbox->stop)
        state->gregs[REG_EFL] &= ~TRAP_FLAG;
}

static inline void prepare_stepping(struct mailbox *shared) {
    mailbox = shared;
    if (!known)
        known = map_guarded(KNOWN_SLOTS * sizeof *known);
    state_offset[XMM] = XMM_OFFSET;
    for (unsigned part = YMM, unused; part <= ZMM_16_TO_31; part++)
        __cpuid_count(0xd, part, unused, state_offset[part], unused, unused);
    sigaction(SIGTRAP,
              &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
}

/* Only for a function that makes calls, and so keeps nothing below its stack pointer. */
#define START_STEPPING() __asm__ volatile("pushfq; orq $0x100, (%%rsp); popfq" ::: "memory", "cc")
#define STOP_STEPPING() __asm__ volatile("pushfq; andq $~0x100, (%%rsp); popfq" ::: "memory", "cc")
#endif

#endif
