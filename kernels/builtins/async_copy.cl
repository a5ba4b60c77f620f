//! Copies by a whole work-group. Each work-item copies its share at once, and waiting is a barrier.

#include "builtins.h"

// Vectors of three are copied as vectors of four.
#define STORED(T, N) JOIN(T, STORED_WIDTH_##N)
#define STORED_WIDTH_
#define STORED_WIDTH_2 2
#define STORED_WIDTH_3 4
#define STORED_WIDTH_4 4
#define STORED_WIDTH_8 8
#define STORED_WIDTH_16 16

#define COPY(T, N, to_space, to_stride, from_space, from_stride) \
    BUILTIN event_t async_work_group_strided_copy( \
        to_space T##N *to, const from_space T##N *from, size_t count, size_t stride, event_t event) { \
        for (size_t first = 0; first < count; first += group_size()) { \
            size_t i = first + get_local_linear_id(); \
            if (i < count) \
                ((to_space STORED(T, N) *)to)[i * to_stride] = \
                    ((from_space STORED(T, N) *)from)[i * from_stride]; \
        } \
        return event; \
    } \
    BUILTIN event_t async_work_group_copy( \
        to_space T##N *to, const from_space T##N *from, size_t count, event_t event) { \
        return async_work_group_strided_copy(to, from, count, 1, event); \
    }

// The CPU's own prefetcher does better than a hint from each work-item.
#define FUNCTIONS(N, T) \
    COPY(T, N, local, 1, global, stride) \
    COPY(T, N, global, stride, local, 1) \
    BUILTIN void prefetch(const global T##N *p, size_t count) {}

ALL_TYPES(EACH_WIDTH, FUNCTIONS)

BUILTIN void wait_group_events(int count, event_t *events) { __ferrocl_barrier(); }
BUILTIN void wait_group_events(int count, generic event_t *events) { __ferrocl_barrier(); }
