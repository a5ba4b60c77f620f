//! `clRetain*` and `clRelease*`, for every kind of object.

use std::sync::Arc;

use crate::error::Result;
use crate::object::handle::{self, Kind};

pub fn retain<T: Kind>(object: Arc<T>) -> Result<()> {
    handle::retain(&object);
    Ok(())
}

pub fn release<T: Kind>(object: Arc<T>) -> Result<()> {
    handle::release(&object)
}
