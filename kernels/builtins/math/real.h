//! Names whose meaning follows the macro `real`, which is `float` or `double`.
//!
//! A literal that both types hold exactly is written as a `float`, so that it never widens an expression.

#define PICK(if_float, if_double) JOIN(PICK_, real)(if_float, if_double)
#define PICK_float(if_float, if_double) if_float
#define PICK_double(if_float, if_double) if_double
#define IS_FLOAT PICK(1, 0)

#define real2 JOIN(real, 2)
#define word PICK(uint, ulong)
#define signed_word PICK(int, long)
#define Sum JOIN(Sum_, real)
#define Reduced JOIN(Reduced_, real)

#define as_real(value) AS(real, (word)(value))
#define as_word(value) AS(word, (real)(value))

#define FRACTION_BITS PICK(23, 52)
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
#define SIGN_BIT ((word)1 << (BITS(real) - 1))
#define BIAS PICK(127, 1023)
#define MIN_NORMAL PICK(FLT_MIN, DBL_MIN)
#define EPSILON PICK(FLT_EPSILON, DBL_EPSILON)

/// Adding this rounds a number to an integer, which then stands in the low bits of the sum.
#define ROUNDER PICK(0x1.8p23f, 0x1.8p52)

/// Times `2^DENORMAL_SHIFT`, every denormal is normal. It is a multiple of three for `cbrt`.
#define DENORMAL_SHIFT PICK(24, 54)
#define DENORMAL_SCALE PICK(0x1p24f, 0x1p54)

/// Relaxed math loosens the limits of `float` alone.
#define IF_RELAXED_RETURN(value) PICK(if (__ferrocl_relaxed_math()) return value, )

/// A rare path that a kernel compiles once, however many calls lead to it.
#define OUT_OF_LINE static __attribute__((overloadable, noinline, const))
