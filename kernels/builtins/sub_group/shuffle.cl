//! Values from other lanes. A lane's number wraps at the size of the sub-group.

#include "sub_group/sub_group.h"

#define SCALAR(T) \
    LANES T __ferrocl_lanes_shuffle_##T(T value, uint lane); \
    HELPER T from(T value, uint lane) { return __ferrocl_lanes_shuffle_##T(value, lane); } \
    BUILTIN T sub_group_broadcast_first(T value) { return from(value, FIRST_ACTIVE); } \
    BUILTIN T sub_group_shuffle(T value, uint lane) { return from(value, lane); } \
    BUILTIN T sub_group_shuffle_xor(T value, uint mask) { return from(value, LANE ^ mask); } \
    BUILTIN T sub_group_shuffle_up(T value, uint delta) { return from(value, LANE - delta); } \
    BUILTIN T sub_group_shuffle_down(T value, uint delta) { return from(value, LANE + delta); } \
    BUILTIN T sub_group_rotate(T value, int delta) { return from(value, LANE + delta); } \
    BUILTIN T sub_group_clustered_rotate(T value, int delta, uint cluster) { \
        return from(value, bitselect(LANE, LANE + delta, cluster - 1)); \
    }

#define COMPONENT_FROM(i, lane) from(value[i], lane)
#define VECTOR(N, T) \
    HELPER T##N from(T##N value, uint lane) { return (T##N)(COMPONENTS(N, COMPONENT_FROM, lane)); }

// Each lane takes part in both shuffles of a pair, whichever it wants.
#define ANY_WIDTH(N, T) \
    BUILTIN T##N sub_group_broadcast(T##N value, uint lane) { return from(value, lane); } \
    BUILTIN T##N sub_group_non_uniform_broadcast(T##N value, uint lane) { return from(value, lane); } \
    HELPER T##N from(T##N own, T##N other, uint lane) { \
        T##N near = from(own, lane), far = from(other, lane); \
        return lane < SIZE ? near : far; \
    } \
    BUILTIN T##N intel_sub_group_shuffle(T##N value, uint lane) { return from(value, lane); } \
    BUILTIN T##N intel_sub_group_shuffle_xor(T##N value, uint mask) { return from(value, LANE ^ mask); } \
    BUILTIN T##N intel_sub_group_shuffle_down(T##N current, T##N next, uint delta) { \
        return from(current, next, LANE + delta); \
    } \
    BUILTIN T##N intel_sub_group_shuffle_up(T##N previous, T##N current, uint delta) { \
        return from(current, previous, LANE - delta); \
    }

#define FUNCTIONS(T) SCALAR(T) VECTOR_WIDTHS(VECTOR, T) ALL_WIDTHS(ANY_WIDTH, T)

ALL_TYPES(FUNCTIONS)
