//! From a `cl_bitfield` to its own type.

use bitflags::Flags;
use opencl_sys::cl_bitfield;

use crate::error::{Result, error};

pub fn known<F: Flags<Bits = cl_bitfield>>(bits: cl_bitfield, what: &str) -> Result<F> {
    F::from_bits(bits).ok_or_else(|| error!(CL_INVALID_VALUE, "the {what} {bits:#x} have unknown bits"))
}
