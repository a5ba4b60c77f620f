//! Entry points of shared virtual memory. Host and device share one memory, so maps and migrations only wait.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;

use super::argument::Argument;
use super::enqueue::{Ending, Links};
use super::outcome::Void;
use crate::error::{Result, code};
use crate::object::context::Context;
use crate::object::handle::{Object, RawHandle};
use crate::object::queue::Queue;
use crate::object::region::HostPointer;
use crate::object::work::Work;
use crate::validate;
use crate::validate::list::List;

pub fn allocate(
    context: Arc<Context>,
    flags: cl_svm_mem_flags,
    size: usize,
    alignment: cl_uint,
) -> Result<*mut c_void> {
    validate::shared::allocation(flags, size, alignment)?;
    context.shared.allocate(size, None)
}

pub fn free(context: Arc<Context>, address: *mut c_void) -> Result<Void> {
    context.shared.free(address.addr()).map(|()| Void)
}

type FreeFunction = unsafe extern "C" fn(RawHandle, cl_uint, *mut *mut c_void, *mut c_void);

/// Addresses, and perhaps the application's way to free them, with its user data.
pub struct Garbage(Vec<usize>, Option<(FreeFunction, usize)>);

impl Argument<(cl_uint, *mut *mut c_void, Option<FreeFunction>, *mut c_void)> for Garbage {
    unsafe fn from_raw(
        (count, addresses, function, data): (cl_uint, *mut *mut c_void, Option<FreeFunction>, *mut c_void),
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let list = unsafe { List::new(count as usize, addresses.cast::<usize>()) };
        let addresses = list.optional("list of addresses", code!(CL_INVALID_VALUE))?.to_vec();
        Ok(Self(addresses, function.map(|function| (function, data.expose_provenance()))))
    }
}

pub fn enqueue_free(queue: Arc<Queue>, Garbage(addresses, callback): Garbage, links: Links) -> Result<()> {
    let owner = queue.clone();
    let call = move || match callback {
        None => addresses.iter().for_each(|&address| _ = owner.context.shared.free(address)),
        Some((function, data)) => {
            let (mut copy, count) = (addresses.clone(), addresses.len() as cl_uint);
            // SAFETY: the application asked for this call.
            unsafe { function(owner.handle().raw(), count, copy.as_mut_ptr().cast(), data as *mut c_void) }
        }
    };
    links.enqueue(&queue, CL_COMMAND_SVM_FREE, Work::Native { call: Box::new(call), _arguments: vec![] })
}

pub fn copy_and_wait(
    queue: Arc<Queue>,
    blocking: bool,
    target: Option<HostPointer>,
    source: Option<HostPointer>,
    size: usize,
    links: Links,
) -> Result<()> {
    copy(queue, target, source, size, links.blocking(blocking))
}

pub fn copy<E: Ending>(
    queue: E::Queue,
    target: Option<HostPointer>,
    source: Option<HostPointer>,
    size: usize,
    ending: E,
) -> Result<()> {
    ending.submit(&queue, CL_COMMAND_SVM_MEMCPY, Work::Copy(validate::shared::copy(target, source, size)?))
}

pub fn fill<E: Ending>(
    queue: E::Queue,
    address: Option<HostPointer>,
    pattern: List<u8>,
    size: usize,
    ending: E,
) -> Result<()> {
    ending.submit(
        &queue,
        CL_COMMAND_SVM_MEMFILL,
        Work::Fill(validate::shared::fill(address, &pattern, size)?),
    )
}

pub fn map(
    queue: Arc<Queue>,
    blocking: bool,
    flags: cl_map_flags,
    address: Option<HostPointer>,
    size: usize,
    links: Links,
) -> Result<()> {
    validate::shared::region(address, size)?;
    validate::memory::mapped_size(size)?;
    validate::memory::map_flags(flags)?;
    links.blocking(blocking).enqueue(&queue, CL_COMMAND_SVM_MAP, Work::Nothing)
}

pub fn unmap(queue: Arc<Queue>, address: Option<HostPointer>, links: Links) -> Result<()> {
    validate::shared::region(address, 0)?;
    links.enqueue(&queue, CL_COMMAND_SVM_UNMAP, Work::Nothing)
}

/// Addresses with their sizes, of which 0 stands for a whole allocation.
pub struct Ranges(Vec<(usize, usize)>);

impl Argument<(cl_uint, *mut *const c_void, *const usize)> for Ranges {
    unsafe fn from_raw(
        (count, addresses, sizes): (cl_uint, *mut *const c_void, *const usize),
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let [addresses, sizes] =
            [addresses.cast_const().cast(), sizes].map(|list| unsafe { List::new(count as usize, list) });
        let sizes = sizes.items().unwrap_or_default().iter().copied().chain(std::iter::repeat(0));
        Ok(Self(addresses.required("list of addresses")?.iter().copied().zip(sizes).collect()))
    }
}

pub fn migrate(
    queue: Arc<Queue>,
    Ranges(ranges): Ranges,
    flags: cl_mem_migration_flags,
    links: Links,
) -> Result<()> {
    ranges
        .into_iter()
        .try_for_each(|(address, size)| validate::shared::migrated(&queue.context, address, size))?;
    validate::memory::migration_flags(flags)?;
    links.enqueue(&queue, CL_COMMAND_SVM_MIGRATE_MEM, Work::Nothing)
}
