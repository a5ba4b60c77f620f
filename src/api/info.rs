//! The one writer for every `clGet*Info` query.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::{CL_NAME_VERSION_MAX_NAME_SIZE, CL_SUCCESS, cl_int, cl_uint, cl_version};
use smallvec::SmallVec;

use super::outcome::Outcome;
use crate::error::{Error, Result, error};
use crate::object::handle::Object;
use crate::validate;

/// The answer to a query. Each constructor fixes the C type.
pub enum Info {
    Bytes(SmallVec<[u8; 32]>),
    /// The application passes an array of pointers, and each piece goes where its pointer says.
    Scattered(Vec<Vec<u8>>),
    /// Sizes, of which the application gets as many as it has room for.
    Dimensions([usize; 3]),
}

impl Info {
    pub fn int(value: cl_int) -> Self {
        Self::bytes(value.to_ne_bytes())
    }

    pub fn uint(value: cl_uint) -> Self {
        Self::bytes(value.to_ne_bytes())
    }

    pub fn uints(values: impl IntoIterator<Item = cl_uint>) -> Self {
        Self::bytes(values.into_iter().flat_map(cl_uint::to_ne_bytes))
    }

    pub fn bool(value: bool) -> Self {
        Self::uint(value.into())
    }

    /// A `cl_ulong` or a bit field.
    pub fn ulong(value: u64) -> Self {
        Self::ulongs([value])
    }

    pub fn ulongs(values: impl IntoIterator<Item = u64>) -> Self {
        Self::bytes(values.into_iter().flat_map(u64::to_ne_bytes))
    }

    /// A `size_t` or an address.
    pub fn size(value: usize) -> Self {
        Self::sizes([value])
    }

    pub fn sizes(values: impl IntoIterator<Item = usize>) -> Self {
        Self::bytes(values.into_iter().flat_map(usize::to_ne_bytes))
    }

    /// An array of `intptr_t`.
    pub fn words(values: &[isize]) -> Self {
        Self::sizes(values.iter().map(|value| value.cast_unsigned()))
    }

    pub fn text(text: impl AsRef<[u8]>) -> Self {
        Self::bytes(text.as_ref().iter().copied().chain([0]))
    }

    pub fn handle<T: Object>(object: &Arc<T>) -> Self {
        Self::handles([object])
    }

    pub fn optional_handle<T: Object>(object: Option<&Arc<T>>) -> Self {
        object.map_or(Self::size(0), Self::handle)
    }

    pub fn handles<'a, T: Object>(objects: impl IntoIterator<Item = &'a Arc<T>>) -> Self {
        Self::sizes(objects.into_iter().map(|object| object.handle().raw().addr()))
    }

    /// An array of `cl_name_version`.
    pub fn versions<'a>(entries: impl IntoIterator<Item = (&'a str, cl_version)>) -> Self {
        Self::bytes(entries.into_iter().flat_map(|(name, version)| {
            let name = name.bytes().chain(std::iter::repeat(0)).take(CL_NAME_VERSION_MAX_NAME_SIZE);
            version.to_ne_bytes().into_iter().chain(name)
        }))
    }

    pub fn empty() -> Self {
        Self::bytes([])
    }

    pub fn bytes(bytes: impl IntoIterator<Item = u8>) -> Self {
        Self::Bytes(bytes.into_iter().collect())
    }
}

pub fn unknown_query(name: cl_uint) -> Error {
    error!(CL_INVALID_VALUE, "{name:#x} is not a query of this object")
}

type Outputs = (usize, *mut c_void, *mut usize);

impl Outcome<Outputs> for Info {
    type Returned = cl_int;

    unsafe fn deliver(self, (room, value, size_out): Outputs) -> Result<cl_int> {
        let size = match &self {
            Self::Dimensions(sizes) if room == 0 => size_of_val(sizes),
            Self::Dimensions(sizes) => (room / size_of::<usize>()).clamp(1, sizes.len()) * size_of::<usize>(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Scattered(pieces) => pieces.len() * size_of::<*mut u8>(),
        };
        validate::pointer::room_for_answer(value, room, size)?;
        // SAFETY: the caller's promise, and the answer fits. Pieces have the sizes that another query gave.
        unsafe {
            match self {
                Self::Bytes(bytes) => write(&bytes, value),
                Self::Dimensions(sizes) => {
                    write(&sizes.map(usize::to_ne_bytes).as_flattened()[..size], value)
                }
                Self::Scattered(_) if value.is_null() => {}
                Self::Scattered(pieces) => {
                    for (index, piece) in pieces.iter().enumerate() {
                        write(piece, value.cast::<*mut c_void>().add(index).read_unaligned());
                    }
                }
            }
            write(&size.to_ne_bytes(), size_out.cast());
        }
        Ok(CL_SUCCESS)
    }

    unsafe fn refuse(_: Outputs, code: cl_int) -> cl_int {
        code
    }
}

/// # Safety
///
/// `place` is null or has room for `bytes`.
unsafe fn write(bytes: &[u8], place: *mut c_void) {
    if !place.is_null() {
        // SAFETY: the caller's promise.
        unsafe { place.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }
}
