//! Entry points that run kernels, and functions of the application.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::AtomicU8;

use opencl_sys::*;

use super::argument::{Argument, OutList};
use super::enqueue::Links;
use crate::cpu::NdRange;
use crate::error::{Result, code};
use crate::object::kernel::Kernel;
use crate::object::memory::Memory;
use crate::object::queue::Queue;
use crate::object::room;
use crate::object::work::Work;
use crate::validate;
use crate::validate::list::{List, resolve_all};

type RawRange = (cl_uint, *const usize, *const usize, *const usize);

impl Argument<RawRange> for NdRange {
    unsafe fn from_raw((work_dim, offset, global, local): RawRange) -> Result<Self> {
        validate::launch::dimensions(work_dim)?;
        // SAFETY: the caller's promise.
        let read = |values, padding| unsafe { read_sizes(work_dim, values, padding) };
        Ok(Self {
            work_dim,
            offset: read(offset, 0).unwrap_or_default(),
            // Since OpenCL 2.1, a null size is an empty range.
            global_size: read(global, 1).unwrap_or([0, 1, 1]),
            local_size: read(local, 1),
        })
    }
}

/// # Safety
///
/// `values` is null or points to `work_dim` of them.
pub unsafe fn read_sizes(work_dim: cl_uint, values: *const usize, padding: u64) -> Option<[u64; 3]> {
    // SAFETY: the caller's promise.
    let values = unsafe { List::new(work_dim as usize, values) };
    let values = values.items()?;
    Some([0, 1, 2].map(|dim| values.get(dim).map_or(padding, |&value| value as u64)))
}

/// A range with no local size, and the place for one.
pub struct Suggestion(NdRange, OutList<usize>);

impl Argument<(cl_uint, *const usize, *const usize, *mut usize)> for Suggestion {
    unsafe fn from_raw(
        (work_dim, offset, global, local): (cl_uint, *const usize, *const usize, *mut usize),
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            Ok(Self(
                NdRange::from_raw((work_dim, offset, global, null()))?,
                OutList::from_raw((work_dim, local, null_mut()))?,
            ))
        }
    }
}

pub fn suggest_local_size(
    queue: Arc<Queue>,
    kernel: Arc<Kernel>,
    Suggestion(range, out): Suggestion,
) -> Result<()> {
    let function = validate::launch::suggestion(&queue, &kernel, range)?;
    out.check_wanted()?;
    let size = range.group_size(function.signature(), queue.device.workers.count());
    out.fill(size.into_iter().map(|side| side as usize));
    Ok(())
}

pub fn range(queue: Arc<Queue>, kernel: Arc<Kernel>, range: NdRange, links: Links) -> Result<()> {
    links.enqueue(&queue, CL_COMMAND_NDRANGE_KERNEL, work(&queue, &kernel, range)?)
}

pub fn task(queue: Arc<Queue>, kernel: Arc<Kernel>, links: Links) -> Result<()> {
    links.enqueue(&queue, CL_COMMAND_TASK, work(&queue, &kernel, NdRange::ONE)?)
}

fn work(queue: &Queue, kernel: &Kernel, range: NdRange) -> Result<Work> {
    kernel.launch(validate::launch::function(queue, kernel, range)?, &queue.device, range)
}

/// A call of the application's function, on a copy of its arguments with addresses in place of buffers.
pub struct NativeCall {
    call: Box<dyn Fn() + Send + Sync>,
    buffers: Vec<Arc<Memory>>,
}

type NativeFunction = unsafe extern "C" fn(*mut c_void);
type RawNative = (Option<NativeFunction>, *mut c_void, usize, cl_uint, *const cl_mem, *mut *const c_void);

impl Argument<RawNative> for NativeCall {
    unsafe fn from_raw((function, block, size, count, buffers, places): RawNative) -> Result<Self> {
        let function = validate::pointer::given(function, "the function")?;
        let (count, code) = (count as usize, code!(CL_INVALID_VALUE));
        // SAFETY: the caller's promise.
        let (bytes, buffers, places) = unsafe {
            (List::new(size, block.cast::<u8>()), List::new(count, buffers), List::new(count, places))
        };
        let block = bytes.optional("argument block", code)?;
        room::for_copies_of(block.len())?;
        let mut bytes = block.to_vec();
        let buffers: Vec<Arc<Memory>> = resolve_all(buffers.optional("list of buffers", code)?)?;
        for (buffer, &place) in buffers.iter().zip(places.optional("list of places", code)?) {
            let offset = validate::launch::native_place(block, place)?;
            bytes[offset..][..size_of::<usize>()].copy_from_slice(&buffer.address().to_ne_bytes());
        }
        let copy = aligned_copy(&bytes);
        let call = move || {
            let arguments = if copy.is_empty() { null() } else { copy.as_ptr() };
            // SAFETY: the application asked for this call, and may write to the cells.
            unsafe { function(arguments.cast_mut().cast()) }
        };
        Ok(Self { call: Box::new(call), buffers })
    }
}

/// Bytes that the application may write, with the alignment that `malloc` gives.
#[repr(C, align(16))]
struct Cells([AtomicU8; 16]);

fn aligned_copy(bytes: &[u8]) -> Vec<Cells> {
    let cells = |chunk: &[u8]| Cells(std::array::from_fn(|at| chunk.get(at).copied().unwrap_or(0).into()));
    bytes.chunks(size_of::<Cells>()).map(cells).collect()
}

pub fn native(queue: Arc<Queue>, native: NativeCall, links: Links) -> Result<()> {
    let NativeCall { call, buffers } = native;
    buffers.iter().try_for_each(|buffer| validate::memory::buffer(&queue.context, buffer))?;
    links.enqueue(&queue, CL_COMMAND_NATIVE_KERNEL, Work::Native { call, _arguments: buffers })
}
