/* Prints integers of any type as a JSON list, and then `end`. */
#ifndef PRINT_LIST_H
#define PRINT_LIST_H

#include <stdio.h>

#define PRINT_LIST(values, count, end)                                                             \
    do {                                                                                           \
        for (int j = 0; j < (count); j++) {                                                        \
            printf("%s%lld", j ? ", " : "[", (long long)(values)[j]);                              \
        }                                                                                          \
        printf("]%s", end);                                                                        \
    } while (0)

#endif
