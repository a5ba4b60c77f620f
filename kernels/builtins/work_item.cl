//! Work-item functions.

#include "builtins.h"

// All three dimensions are read, so that a `dim` that is not a constant costs selects and no branch.
#define QUERY(name, primitive, beyond) \
    BUILTIN size_t name(uint dim) { \
        size_t x = primitive(0), y = primitive(1), z = primitive(2); \
        size_t answer = dim == 2 ? z : beyond; \
        answer = dim == 1 ? y : answer; \
        return dim == 0 ? x : answer; \
    }

QUERY(get_global_id, __ferrocl_global_id, 0)
QUERY(get_local_id, __ferrocl_local_id, 0)
QUERY(get_group_id, __ferrocl_group_id, 0)
QUERY(get_global_offset, __ferrocl_global_offset, 0)
QUERY(get_global_size, __ferrocl_global_size, 1)
QUERY(get_enqueued_local_size, __ferrocl_local_size, 1)
QUERY(get_num_groups, __ferrocl_group_count, 1)

BUILTIN uint get_work_dim(void) { return __ferrocl_work_dim(); }

BUILTIN size_t get_local_size(uint dim) {
    size_t enqueued = get_enqueued_local_size(dim);
    if (__ferrocl_whole_groups())
        return enqueued;
    return min(enqueued, get_global_size(dim) - get_group_id(dim) * enqueued);
}

// The global id cannot tell, because the compiler knows that it lies inside the range.
#define IS_INSIDE(dim) (get_local_id(dim) < get_local_size(dim))
ulong __ferrocl_exists(void) { return IS_INSIDE(0) & IS_INSIDE(1) & IS_INSIDE(2); }

HELPER size_t position(uint dim) { return get_global_id(dim) - get_global_offset(dim); }

BUILTIN size_t get_global_linear_id(void) {
    return (position(2) * get_global_size(1) + position(1)) * get_global_size(0) + position(0);
}

BUILTIN size_t get_local_linear_id(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

// In a flat group these stand in for the ids above. A work-item past the end of a partial group gets a
// last id that is out of range.

ulong __ferrocl_flat_local_id(uint dim) {
    uint id = __ferrocl_linear_id(), width = get_local_size(0), height = get_local_size(1), row = id / width;
    uint answer = dim == 2 ? row / height : row % height;
    return dim == 0 ? id % width : answer;
}

ulong __ferrocl_flat_global_id(uint dim) {
    size_t start = get_global_offset(dim) + get_group_id(dim) * get_enqueued_local_size(dim);
    return start + __ferrocl_flat_local_id(dim);
}

ulong __ferrocl_flat_linear_id(void) { return __ferrocl_linear_id(); }
