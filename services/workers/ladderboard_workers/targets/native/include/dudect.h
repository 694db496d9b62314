/* The interface of dudect, for harnesses that were written against it. Ladderboard supplies the
 * functions: it lets main run as far as the first dudect_main, and takes over from there. */
#ifndef DUDECT_H_INCLUDED
#define DUDECT_H_INCLUDED

/* Harnesses lean on these. */
#include <assert.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#ifdef __x86_64__
#include <x86intrin.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define DUDECT_VISIBILITY extern
#define DUDECT_ENOUGH_MEASUREMENTS 10000
#define DUDECT_NUMBER_PERCENTILES 100
#define DUDECT_TESTS (DUDECT_NUMBER_PERCENTILES + 2)

typedef struct {
    size_t chunk_size, number_measurements;
} dudect_config_t;

typedef struct {
    double mean[2], m2[2], n[2];
} ttest_ctx_t;

typedef struct {
    int64_t *ticks, *exec_times;
    uint8_t *input_data, *classes;
    dudect_config_t *config;
    ttest_ctx_t *ttest_ctxs[DUDECT_TESTS];
    int64_t *percentiles;
} dudect_ctx_t;

typedef enum { DUDECT_LEAKAGE_FOUND, DUDECT_NO_LEAKAGE_EVIDENCE_YET } dudect_state_t;

int dudect_init(dudect_ctx_t *context, dudect_config_t *config);
dudect_state_t dudect_main(dudect_ctx_t *context); /* It does not return. */
int dudect_free(dudect_ctx_t *context);
void randombytes(uint8_t *buffer, size_t length);
uint8_t randombit(void);

/* The harness defines these. */
void prepare_inputs(dudect_config_t *config, uint8_t *input_data, uint8_t *classes);
uint8_t do_one_computation(uint8_t *data);

#ifdef __cplusplus
}
#endif

#endif
