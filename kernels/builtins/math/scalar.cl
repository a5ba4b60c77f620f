//! The scalar math functions of `float` and `double`: one definition of each, included once per type.

#include "builtins.h"

#include "math/coefficients.h"
#include "math/real.h"

#define real double
#include "math/functions.h"
#undef real

#define real float
#include "math/functions.h"

#include "math/native.h"
