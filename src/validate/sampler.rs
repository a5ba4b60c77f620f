//! Checks for creating samplers.

use opencl_sys::*;

use super::list::Properties;
use crate::error::{Result, code, ensure, error};
use crate::object::sampler::{ADDRESSING_MODES, FILTER_MODES, Modes};

pub fn properties(properties: &Properties<cl_sampler_properties>) -> Result<Modes> {
    let names = [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE];
    let [normalized, addressing, filter] =
        properties.values(names.map(u64::from), code!(CL_INVALID_VALUE))?;
    modes(
        normalized.unwrap_or(CL_TRUE.into()),
        addressing.unwrap_or(CL_ADDRESS_CLAMP.into()),
        filter.unwrap_or(CL_FILTER_NEAREST.into()),
    )
}

pub fn modes(normalized: u64, addressing: u64, filter: u64) -> Result<Modes> {
    ensure!(normalized <= CL_TRUE.into(), CL_INVALID_VALUE, "{normalized:#x} is neither true nor false");
    let (addressing, addressing_bits) = mode(&ADDRESSING_MODES, addressing, "an addressing")?;
    let (filter, filter_bits) = mode(&FILTER_MODES, filter, "a filter")?;
    Ok(Modes {
        normalized: normalized != 0,
        addressing,
        filter,
        bits: normalized | addressing_bits | filter_bits,
    })
}

fn mode(modes: &[(cl_uint, u64)], value: u64, what: &str) -> Result<(cl_uint, u64)> {
    let found = modes.iter().copied().find(|&(mode, _)| u64::from(mode) == value);
    found.ok_or_else(|| error!(CL_INVALID_VALUE, "{value:#x} is not {what} mode"))
}
