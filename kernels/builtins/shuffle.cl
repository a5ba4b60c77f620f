//! `shuffle` and `shuffle2`. With a constant mask, they cost nothing.

#include "builtins.h"

#define PICK(i, From) x[mask[i] % From]

#define SHUFFLES(N, T, From) \
    BUILTIN T##N shuffle(T##From x, UNSIGNED(T, N) mask) { return (T##N)(COMPONENTS(N, PICK, From)); } \
    BUILTIN T##N shuffle2(T##From x, T##From y, UNSIGNED(T, N) mask) { \
        return (mask & (UNSIGNED(T, N))From) != (UNSIGNED(T, N))0 ? shuffle(y, mask) : shuffle(x, mask); \
    }
#define SHUFFLES_FROM(T, From) POWER_OF_TWO_WIDTHS(SHUFFLES, T, From)

ALL_TYPES(SHUFFLES_FROM, 2)
ALL_TYPES(SHUFFLES_FROM, 4)
ALL_TYPES(SHUFFLES_FROM, 8)
ALL_TYPES(SHUFFLES_FROM, 16)
