//! Work-group collectives. The order of their operations depends only on the size of the group, so all
//! variants give the same bits.
//!
//! Outside a collective's barriers a work-item touches only its own slot, and only reads the result's. So
//! the next collective can start while others still leave this one.
//!
//! Work-items that have returned count as an identity, and one of the rest, the *deputy*, does their work.

#include "builtins.h"

local void *__ferrocl_short_slots(void), *__ferrocl_int_slots(void), *__ferrocl_long_slots(void);
local uint *__ferrocl_attendance(void);

#define SLOTS(T) ((local T *)JOIN(JOIN(__ferrocl_, SIGNED(T, )), _slots)())
#define RESULT(T) SLOTS(T)[4096]

/// A reduction starts with this many work-items, which fill a register.
#define COLUMNS 16

#define NO_DEPUTY UINT_MAX

HELPER uint choose_deputy(void) {
    if (!__ferrocl_may_exit_early())
        return NO_DEPUTY;
    local uint *present = __ferrocl_attendance(), *last = present + 1;
    __atomic_store_n(present, 0, __ATOMIC_SEQ_CST);
    __atomic_store_n(last, 0, __ATOMIC_SEQ_CST);
    __ferrocl_barrier();
    atomic_inc(present);
    atomic_max(last, get_local_linear_id());
    __ferrocl_barrier();
    return *present == group_size() ? NO_DEPUTY : *last;
}

#define GATHER(T) \
    HELPER uint gather(T value, T identity) { \
        uint id = get_local_linear_id(), deputy = choose_deputy(); \
        if (deputy != NO_DEPUTY) { \
            if (id == deputy) \
                for (uint slot = 0; slot < group_size(); slot++) \
                    SLOTS(T)[slot] = identity; \
            __ferrocl_barrier(); \
        } \
        SLOTS(T)[id] = value; \
        __ferrocl_barrier(); \
        return deputy; \
    }

HELPER bool is_leader(uint deputy) { return get_local_linear_id() == (deputy == NO_DEPUTY ? 0 : deputy); }

#define BROADCAST(T) \
    HELPER T broadcast(T value, bool is_source) { \
        __ferrocl_barrier(); \
        if (is_source) \
            RESULT(T) = value; \
        __ferrocl_barrier(); \
        return RESULT(T); \
    } \
    BUILTIN T work_group_broadcast(T value, size_t x) { \
        return broadcast(value, get_local_linear_id() == x); \
    } \
    BUILTIN T work_group_broadcast(T value, size_t x, size_t y) { \
        return work_group_broadcast(value, y * get_local_size(0) + x); \
    } \
    BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) { \
        return work_group_broadcast(value, x, z * get_local_size(1) + y); \
    }

// Folding three slots at a time shortens the chain of dependent operations.
#define REDUCE(T, op, combine, identity) \
    HELPER T fold_##op(local T *slot, uint stride, uint count) { \
        T total = slot[0]; \
        uint i = 1; \
        for (; i + 2 < count; i += 3) { \
            T pair = combine(slot[i * stride], slot[(i + 1) * stride]); \
            total = combine(total, combine(pair, slot[(i + 2) * stride])); \
        } \
        for (; i < count; i++) \
            total = combine(total, slot[i * stride]); \
        return total; \
    } \
    HELPER void fold_column_##op(local T *slots, uint column, uint count) { \
        uint rows = count / COLUMNS; \
        T total = fold_##op(slots + column, COLUMNS, rows); \
        slots[column] = column < count % COLUMNS ? combine(total, slots[rows * COLUMNS + column]) : total; \
    } \
    BUILTIN T work_group_reduce_##op(T value) { \
        uint id = get_local_linear_id(), count = group_size(), deputy = gather(value, (T)(identity)); \
        if (count >= COLUMNS && deputy == NO_DEPUTY && id < COLUMNS) \
            fold_column_##op(SLOTS(T), id, count); \
        if (count >= COLUMNS && deputy != NO_DEPUTY && id == deputy) \
            _Pragma("nounroll") for (uint column = 0; column < COLUMNS; column++) \
                fold_column_##op(SLOTS(T), column, count); \
        __ferrocl_barrier(); \
        if (is_leader(deputy)) \
            RESULT(T) = fold_##op(SLOTS(T), 1, min(count, (uint)COLUMNS)); \
        __ferrocl_barrier(); \
        return RESULT(T); \
    }

// `first` is the first work-item's result. The others take the total `before` or `after` their own value.
#define SCAN(T, name, combine, identity, first, taken) \
    BUILTIN T name(T value) { \
        uint id = get_local_linear_id(), count = group_size(); \
        if (is_leader(gather(value, (T)(identity)))) { \
            T after = SLOTS(T)[0]; \
            for (uint slot = 1; slot < count; slot++) { \
                T before = after; \
                after = combine(before, SLOTS(T)[slot]); \
                SLOTS(T)[slot] = taken; \
            } \
            SLOTS(T)[0] = first; \
        } \
        __ferrocl_barrier(); \
        return SLOTS(T)[id]; \
    }

#define OPERATION(T, op, combine, identity) \
    REDUCE(T, op, combine, identity) \
    SCAN(T, work_group_scan_exclusive_##op, combine, identity, identity, before) \
    SCAN(T, work_group_scan_inclusive_##op, combine, identity, SLOTS(T)[0], after)

#define FUNCTIONS(T, Sum, least, greatest, lowest, highest) \
    HELPER T add(T a, T b) { return (Sum)a + (Sum)b; } \
    BROADCAST(T) \
    GATHER(T) \
    OPERATION(T, add, add, 0) \
    OPERATION(T, min, least, highest) \
    OPERATION(T, max, greatest, lowest)

#define OF_INTEGER(T) FUNCTIONS(T, UNSIGNED(T, ), min, max, MIN_OF(T), MAX_OF(T))
#define OF_FLOAT(T) FUNCTIONS(T, T, fmin, fmax, -INFINITY, INFINITY)

OF_INTEGER(int)
OF_INTEGER(uint)
OF_INTEGER(long)
OF_INTEGER(ulong)
FLOAT_TYPES(OF_FLOAT)

BUILTIN int work_group_all(int predicate) { return work_group_reduce_min((int)(predicate != 0)); }
BUILTIN int work_group_any(int predicate) { return work_group_reduce_max((int)(predicate != 0)); }
