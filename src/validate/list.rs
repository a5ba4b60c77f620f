//! The lists that applications pass: a count with a pointer, or properties that end in zero.

use std::fmt::LowerHex;
use std::sync::Arc;

use crate::error::{ErrorCode, Result, bail, code, ensure};
use crate::object::handle::{self, Kind, RawHandle};

/// A count and a pointer, which need not agree with each other.
pub struct List<T> {
    count: usize,
    items: *const T,
}

impl<T> List<T> {
    /// # Safety
    ///
    /// `items` is null, or points to `count` values for as long as the list lives.
    pub unsafe fn new(count: usize, items: *const T) -> Self {
        Self { count, items }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_null(&self) -> bool {
        self.items.is_null()
    }

    /// The items, unless the pointer is null.
    pub fn items(&self) -> Option<&[T]> {
        // SAFETY: promised to `new`.
        (!self.items.is_null()).then(|| unsafe { std::slice::from_raw_parts(self.items, self.count) })
    }

    /// The items of a list that is either null and empty, or neither.
    pub fn optional(&self, what: &str, code: ErrorCode) -> Result<&[T]> {
        let Self { count, items } = *self;
        ensure!(items.is_null() == (count == 0), { code }, "the {what} is {items:?} with a count of {count}");
        Ok(self.items().unwrap_or_default())
    }

    /// The items of a list that is neither null nor empty.
    pub fn required(&self, what: &str) -> Result<&[T]> {
        let items = self.optional(what, code!(CL_INVALID_VALUE))?;
        ensure!(!items.is_empty(), CL_INVALID_VALUE, "the {what} is empty");
        Ok(items)
    }
}

pub fn resolve_all<T: Kind, All: FromIterator<Arc<T>>>(handles: &[RawHandle]) -> Result<All> {
    handles.iter().map(|&raw| handle::resolve(raw)).collect()
}

/// Names and values in turn, with the final zero. A null list is empty.
#[derive(Default)]
pub struct Properties<T>(pub Vec<T>);

impl<T: Copy + PartialEq + LowerHex> Properties<T> {
    /// The value of each of `names`. Any other name, or one given twice, is the error `code`.
    pub fn values<const N: usize>(&self, names: [T; N], code: ErrorCode) -> Result<[Option<T>; N]> {
        let mut values = [None; N];
        for &[name, value] in self.0.as_chunks().0 {
            let Some(index) = names.iter().position(|&known| known == name) else {
                bail!({ code }, "{name:#x} is not a supported property");
            };
            ensure!(values[index].replace(value).is_none(), { code }, "property {name:#x} is given twice");
        }
        Ok(values)
    }
}
