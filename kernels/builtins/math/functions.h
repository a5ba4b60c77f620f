//! Every function of the type `real`. A file may use the helpers of those before it.

#include "math/arithmetic.h"
#include "math/exact.h"
#include "math/remainder.h"
#include "math/root.h"
#include "math/exponential.h"
#include "math/logarithm.h"
#include "math/power.h"
#include "math/hyperbolic.h"
#include "math/trigonometric.h"
#include "math/inverse_trigonometric.h"
#include "math/special.h"
