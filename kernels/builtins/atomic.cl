//! Atomic functions of OpenCL C 1.x and 3.0. Those of 1.x promise no order, but programs rely on one.

#include "builtins.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define SHARED_SPACES(M, ...) M(global, __VA_ARGS__) M(local, __VA_ARGS__) M(generic, __VA_ARGS__)
#define OPERATIONS(M, ...) \
    M(add, __VA_ARGS__) M(sub, __VA_ARGS__) M(and, __VA_ARGS__) M(or, __VA_ARGS__) M(xor, __VA_ARGS__) \
    M(min, __VA_ARGS__) M(max, __VA_ARGS__)

#define ORDERING memory_order order, memory_scope scope
#define ORDERED(T, atomic) ({ T result = atomic; __ferrocl_ordered(order, scope); result; })

// Exchanges work on the bits of any type.
#define AS_BITS(space, T, p) ((volatile space SIGNED(T, ) *)(p))
#define EXCHANGES(space, T) \
    HELPER T exchange(volatile space T *p, T value) { \
        return AS(T, __atomic_exchange_n(AS_BITS(space, T, p), AS(SIGNED(T, ), value), __ATOMIC_SEQ_CST)); \
    } \
    HELPER T compare_swap(volatile space T *p, T expected, T value) { \
        SIGNED(T, ) old = AS(SIGNED(T, ), expected), new = AS(SIGNED(T, ), value); \
        return AS(T, __sync_val_compare_and_swap(AS_BITS(space, T, p), old, new)); \
    }

#define ATOMIC_INTEGERS(M) \
    SHARED_SPACES(M, int) SHARED_SPACES(M, uint) SHARED_SPACES(M, long) SHARED_SPACES(M, ulong)
#define ATOMIC_TYPES(M) ATOMIC_INTEGERS(M) SHARED_SPACES(M, float) SHARED_SPACES(M, double)

ATOMIC_TYPES(EXCHANGES)

// OpenCL C 1.x

#define LEGACY_OPERATION(op, prefix, space, T) \
    BUILTIN T prefix##_##op(volatile space T *p, T value) { \
        return __atomic_fetch_##op(p, value, __ATOMIC_SEQ_CST); \
    }
#define LEGACY_EXCHANGE(space, prefix, T) \
    BUILTIN T prefix##_xchg(volatile space T *p, T value) { return exchange(p, value); }
#define LEGACY(space, prefix, T) \
    OPERATIONS(LEGACY_OPERATION, prefix, space, T) \
    LEGACY_EXCHANGE(space, prefix, T) \
    BUILTIN T prefix##_inc(volatile space T *p) { return prefix##_add(p, (T)1); } \
    BUILTIN T prefix##_dec(volatile space T *p) { return prefix##_sub(p, (T)1); } \
    BUILTIN T prefix##_cmpxchg(volatile space T *p, T expected, T value) { \
        return compare_swap(p, expected, value); \
    }
#define LEGACY_EXTENSION(space, T) LEGACY(space, atom, T)

ATOMIC_INTEGERS(LEGACY_EXTENSION)
SHARED_SPACES(LEGACY, atomic, int)
SHARED_SPACES(LEGACY, atomic, uint)
SHARED_SPACES(LEGACY_EXCHANGE, atomic, float)

// OpenCL C 3.0

#define PLAIN(space, T, object) ((volatile space T *)(object))

#define UNPACK(...) __VA_ARGS__

// Defines the forms of `name` that leave out the scope, or the orders too. Lists are in parentheses.
#define FORMS(R, name, parameters, arguments, orders, given, ...) \
    BUILTIN R name##_explicit(UNPACK parameters, UNPACK orders) { \
        return name##_explicit(UNPACK arguments, UNPACK given, memory_scope_device); \
    } \
    BUILTIN R name(UNPACK parameters) { \
        return name##_explicit(UNPACK arguments, __VA_ARGS__, memory_scope_device); \
    }
#define SHORT_FORMS(R, name, parameters, arguments) \
    FORMS(R, name, parameters, arguments, (memory_order order), (order), memory_order_seq_cst)
#define UPDATE_FORMS(R, name, space, T, Operand) \
    SHORT_FORMS(R, name, (volatile space atomic_##T *object, Operand value), (object, value))

#define COMPARE_EXCHANGE(expected_space, strength, space, T) \
    BUILTIN bool atomic_compare_exchange_##strength##_explicit( \
        volatile space atomic_##T *object, expected_space T *expected, T value, \
        memory_order order, memory_order failure, memory_scope scope) { \
        T wanted = *expected, old = ORDERED(T, compare_swap(PLAIN(space, T, object), wanted, value)); \
        bool swapped = AS(SIGNED(T, ), old) == AS(SIGNED(T, ), wanted); \
        if (!swapped) \
            *expected = old; \
        return swapped; \
    } \
    FORMS(bool, atomic_compare_exchange_##strength, \
          (volatile space atomic_##T *object, expected_space T *expected, T value), (object, expected, value), \
          (memory_order success, memory_order failure), (success, failure), \
          memory_order_seq_cst, memory_order_seq_cst)

#define ACCESSES(space, T) \
    BUILTIN void atomic_init(volatile space atomic_##T *object, T value) { *(space T *)object = value; } \
    BUILTIN T atomic_load_explicit(volatile space atomic_##T *object, ORDERING) { \
        return ORDERED(T, AS(T, __atomic_load_n(AS_BITS(space, T, object), __ATOMIC_SEQ_CST))); \
    } \
    BUILTIN void atomic_store_explicit(volatile space atomic_##T *object, T value, ORDERING) { \
        (void)ORDERED(T, exchange(PLAIN(space, T, object), value)); \
    } \
    BUILTIN T atomic_exchange_explicit(volatile space atomic_##T *object, T value, ORDERING) { \
        return ORDERED(T, exchange(PLAIN(space, T, object), value)); \
    } \
    SHORT_FORMS(T, atomic_load, (volatile space atomic_##T *object), (object)) \
    UPDATE_FORMS(void, atomic_store, space, T, T) \
    UPDATE_FORMS(T, atomic_exchange, space, T, T) \
    WRITABLE_SPACES(COMPARE_EXCHANGE, strong, space, T) \
    WRITABLE_SPACES(COMPARE_EXCHANGE, weak, space, T)

#define FETCH(op, space, T, Operand) \
    BUILTIN T atomic_fetch_##op##_explicit(volatile space atomic_##T *object, Operand value, ORDERING) { \
        return ORDERED(T, __atomic_fetch_##op(PLAIN(space, T, object), value, __ATOMIC_SEQ_CST)); \
    } \
    UPDATE_FORMS(T, atomic_fetch_##op, space, T, Operand)
#define FETCHES(space, T) OPERATIONS(FETCH, space, T, T)

#define SUMS(space, T, Operand) FETCH(add, space, T, Operand) FETCH(sub, space, T, Operand)

#define FLOAT_BOUND(space, op, T) \
    BUILTIN T atomic_fetch_##op##_explicit(volatile space atomic_##T *object, T value, ORDERING) { \
        T old = atomic_load_explicit(object, order, scope); \
        while (!atomic_compare_exchange_weak_explicit( \
            object, &old, f##op(old, value), order, order, scope)) {} \
        return old; \
    } \
    UPDATE_FORMS(T, atomic_fetch_##op, space, T, T)
#define FLOAT_FETCHES(space, T) SUMS(space, T, T) FLOAT_BOUND(space, min, T) FLOAT_BOUND(space, max, T)

#define FLAG(space, T) \
    BUILTIN bool atomic_flag_test_and_set_explicit(volatile space atomic_flag *flag, ORDERING) { \
        return ORDERED(T, exchange(PLAIN(space, T, flag), 1)); \
    } \
    BUILTIN void atomic_flag_clear_explicit(volatile space atomic_flag *flag, ORDERING) { \
        (void)ORDERED(T, exchange(PLAIN(space, T, flag), 0)); \
    } \
    SHORT_FORMS(bool, atomic_flag_test_and_set, (volatile space atomic_flag *flag), (flag)) \
    SHORT_FORMS(void, atomic_flag_clear, (volatile space atomic_flag *flag), (flag))

ATOMIC_TYPES(ACCESSES)
ATOMIC_INTEGERS(FETCHES)
// An `atomic_uintptr_t` moves by a `ptrdiff_t`.
SHARED_SPACES(SUMS, ulong, long)
SHARED_SPACES(FLOAT_FETCHES, float)
SHARED_SPACES(FLOAT_FETCHES, double)
SHARED_SPACES(FLAG, int)
