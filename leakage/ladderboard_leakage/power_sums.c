/* The inner loop of power_sums.py, for one type SAMPLE and POWERS of 2 or 4. */
#include <stddef.h>
#include <stdint.h>

#define TRACES_AT_ONCE 8

static inline __attribute__((always_inline)) void add(const SAMPLE *const *traces, int count,
                                                      size_t samples, const double *restrict origin,
                                                      double *restrict sums) {
#pragma omp simd
    for (size_t at = 0; at < samples; at++) {
        double first = 0, second = 0, third = 0, fourth = 0;
#pragma GCC unroll 8
        for (int i = 0; i < count; i++) {
            const double offset = traces[i][at] - origin[at], square = offset * offset;
            first += offset, second += square, third += square * offset, fourth += square * square;
        }
        sums[at] += first, sums[samples + at] += second;
        if (POWERS == 4)
            sums[2 * samples + at] += third, sums[3 * samples + at] += fourth;
    }
}

void add_powers(const SAMPLE *const *traces, size_t count, size_t samples, const double *origin,
                double *sums) {
    size_t done = 0;
    for (; done + TRACES_AT_ONCE <= count; done += TRACES_AT_ONCE)
        add(traces + done, TRACES_AT_ONCE, samples, origin, sums);
    for (; done < count; done++)
        add(traces + done, 1, samples, origin, sums);
}
