//! The functions of `cl_khr_extended_bit_ops`.

#include "builtins.h"

// A shift's count wraps at the width of the type, and a field may be empty or take every bit.
#define FUNCTIONS(N, T) \
    BUILTIN T##N bit_reverse(T##N base) { return __builtin_elementwise_bitreverse(base); } \
    BUILTIN T##N bitfield_insert(T##N base, T##N insert, uint offset, uint count) { \
        UNSIGNED(T, N) field = (UNSIGNED(T, ))(count ? ULONG_MAX >> (64 - count) << offset : 0); \
        return bitselect(base, (T##N)(insert << (T)offset), AS(T##N, field)); \
    } \
    EXTRACT(bitfield_extract_signed, SIGNED(T, N), N, T) \
    EXTRACT(bitfield_extract_unsigned, UNSIGNED(T, N), N, T)

// The field goes to the top, so that the shift down extends it as `Result` asks.
#define EXTRACT(name, Result, N, T) \
    BUILTIN Result name(T##N base, uint offset, uint count) { \
        Result at_top = AS(Result, base) << (T)(BITS(T) - offset - count); \
        return count ? (Result)(at_top >> (T)(BITS(T) - count)) : (Result)0; \
    }

INTEGER_TYPES(EACH_WIDTH, FUNCTIONS)
