//! Entry points that create and query samplers.

use std::sync::Arc;

use opencl_sys::*;

use super::info::{Info, unknown_query};
use crate::error::Result;
use crate::object::context::Context;
use crate::object::handle::Object;
use crate::object::sampler::Sampler;
use crate::validate;
use crate::validate::list::Properties;

pub fn create(
    context: Arc<Context>,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Arc<Sampler>> {
    let modes = validate::sampler::modes(normalized.into(), addressing.into(), filter.into())?;
    Ok(Sampler::new(context, modes, Vec::new()))
}

pub fn create_with_properties(
    context: Arc<Context>,
    properties: Properties<cl_sampler_properties>,
) -> Result<Arc<Sampler>> {
    Ok(Sampler::new(context, validate::sampler::properties(&properties)?, properties.0))
}

pub fn info(sampler: Arc<Sampler>, name: cl_sampler_info) -> Result<Info> {
    Ok(match name {
        CL_SAMPLER_REFERENCE_COUNT => Info::uint(sampler.handle().references()),
        CL_SAMPLER_CONTEXT => Info::handle(&sampler.context),
        CL_SAMPLER_NORMALIZED_COORDS => Info::bool(sampler.modes.normalized),
        CL_SAMPLER_ADDRESSING_MODE => Info::uint(sampler.modes.addressing),
        CL_SAMPLER_FILTER_MODE => Info::uint(sampler.modes.filter),
        CL_SAMPLER_PROPERTIES => Info::ulongs(sampler.properties.iter().copied()),
        _ => return Err(unknown_query(name)),
    })
}
