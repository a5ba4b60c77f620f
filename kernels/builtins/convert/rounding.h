//! The suffixes that name rounding modes, and vector conversions from scalar ones.

#pragma once

#define NEAREST_ROUNDINGS(M, ...) M(, __VA_ARGS__) M(_rte, __VA_ARGS__)
#define DIRECTED_ROUNDINGS(M, ...) M(_rtz, __VA_ARGS__) M(_rtp, __VA_ARGS__) M(_rtn, __VA_ARGS__)
#define ROUNDINGS(M, ...) NEAREST_ROUNDINGS(M, __VA_ARGS__) DIRECTED_ROUNDINGS(M, __VA_ARGS__)

/// Defines a conversion in every width as C's own.
#define BY_CAST(suffix, From, To) ALL_WIDTHS(CAST_CONVERSION, suffix, From, To)
#define CAST_CONVERSION(N, suffix, From, To) \
    BUILTIN To##N convert_##To##N##suffix(From##N x) { return CAST(To, N, x); }

/// Defines a conversion in every vector width from the scalar one.
#define BY_COMPONENT(suffix, From, To) VECTOR_WIDTHS(COMPONENT_CONVERSION, suffix, From, To)
#define COMPONENT_CONVERSION(N, suffix, From, To) \
    BUILTIN To##N convert_##To##N##suffix(From##N a) { \
        return (To##N)(COMPONENTS(N, CALL_1, convert_##To##suffix)); \
    }
