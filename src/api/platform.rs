//! Entry points of the platform.

use std::sync::Arc;

use opencl_sys::*;

use super::argument::OutList;
use super::icd;
use super::identity::{self, NAME, NUMERIC_VERSION, PROFILE, VERSION};
use super::info::{Info, unknown_query};
use crate::error::Result;
use crate::object::handle::{self, Object};
use crate::object::platform::Platform;

/// Every use of the driver starts here.
pub fn list(platforms: OutList<cl_platform_id>) -> Result<()> {
    platforms.check_wanted()?;
    handle::set_dispatch(icd::tagged_table());
    platforms.fill([Platform::get().handle().raw()].into_iter());
    Ok(())
}

/// What a null platform means is left to the driver: this one.
pub fn info(_: Option<Arc<Platform>>, name: cl_platform_info) -> Result<Info> {
    Ok(match name {
        CL_PLATFORM_PROFILE => Info::text(PROFILE),
        CL_PLATFORM_VERSION => Info::text(VERSION),
        CL_PLATFORM_NUMERIC_VERSION => Info::uint(NUMERIC_VERSION),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => Info::text(NAME),
        CL_PLATFORM_EXTENSIONS => identity::extension_names(),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => identity::extension_versions(),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => Info::ulong(1),
        CL_PLATFORM_ICD_SUFFIX_KHR => Info::text("FERROCL"),
        _ => return Err(unknown_query(name)),
    })
}

/// Only a hint, and an idle compiler process exits by itself.
pub fn unload_compiler(_: Arc<Platform>) -> Result<()> {
    unload_any_compiler()
}

pub fn unload_any_compiler() -> Result<()> {
    Ok(())
}
