//! How the driver calls a compiled kernel.

use std::ffi::c_void;

/// Alignment of buffers, the argument block and each local argument: that of `long16`.
pub const ALIGNMENT: usize = 128;

/// Alignment of the scratch area, of code and of a segment, and so the most that a variable in them can have.
pub const VARIABLE_ALIGNMENT: usize = 4096;

/// Look-ups in a small table are faster if it lies in one page, so objects are best aligned to their size,
/// up to this.
pub const TABLE_ALIGNMENT: usize = 1024;

/// Code may read this far before and after `local_arguments` and `scratch`, which spares it masks.
pub const LOCAL_MARGIN: usize = 4096;

/// The most work-items in a group that a kernel can observe.
pub const MAX_GROUP_SIZE: usize = 4096;

/// Runs the work-groups `first_group..end_group`, numbered with dimension 0 fastest.
///
/// `local_arguments` and `scratch` belong to the calling thread and need no initial contents.
pub type Entry = unsafe extern "C" fn(
    launch: *const Launch,
    local_arguments: *mut u8,
    scratch: *mut u8,
    first_group: u64,
    end_group: u64,
);

/// One launch. Dimensions past `work_dim` have offset 0 and sizes 1.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    pub work_dim: u64,
    pub global_offset: [u64; 3],
    pub global_size: [u64; 3],
    /// It need not divide `global_size`. If the kernel cannot observe its groups, any tile will do.
    pub local_size: [u64; 3],
    /// `global_size / local_size`, rounded up.
    pub group_count: [u64; 3],
    /// The argument block, laid out as the kernel's signature says.
    pub arguments: *const u8,
    /// The start of the segment that holds the program's variables, if it has one.
    pub segment: *mut u8,
    /// Handed back to [`Printf`].
    pub printf_sink: *const c_void,
}

/// The driver's side of one work-item's `printf`, which returns what `printf` returns.
///
/// Each scalar or vector component takes one slot: an integer zero-extended, a floating-point number
/// as the bits of a double, a pointer as its address. The work-item's [`crate::frame::Frame`] follows the slots.
pub type Printf =
    unsafe extern "C" fn(sink: *const c_void, format: *const u8, slots: *const u64, slot_count: u32) -> i32;
