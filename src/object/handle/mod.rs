//! The handles that applications hold, and their reference counts.
//!
//! A handle is the address of a slot in a table that is never freed. The loader can therefore read the
//! dispatch pointer even of a released handle, and the driver can judge any value without following it.
//!
//! The application's references count as one `Arc`. A handle stays valid for as long as anything holds
//! its object, so a context that only a queue still holds can be used and retained again.

mod fork;
mod loader;
mod table;

use std::any::Any;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, OnceLock};

use opencl_sys::cl_icd::cl_icd_dispatch;

use super::context::Context;
use crate::error::{ErrorCode, Result, bail, ensure, error};
pub use table::replenish;
use table::{FREE, Slot, take_slot};

pub type RawHandle = *mut c_void;

/// Anything that has a handle.
pub trait Object: Any + Send + Sync {
    fn handle(&self) -> &Handle;

    /// The context that hears of errors in calls on this object.
    fn context(&self) -> Option<&Context> {
        None
    }
}

/// A kind of handle.
pub trait Kind: Object + Sized {
    const NAME: &str;
    const INVALID: ErrorCode;

    /// Whether the application's references count. The platform and the root device outlive them all.
    fn is_counted(&self) -> bool {
        true
    }
}

/// An object's slot, taken when the application first needs it. Most events never do.
#[derive(Default)]
pub struct Handle(OnceLock<&'static Slot>);

impl Handle {
    /// Null if the application has never been given the handle.
    pub fn raw(&self) -> RawHandle {
        self.0.get().map_or(ptr::null_mut(), |&slot| ptr::from_ref(slot).cast_mut().cast())
    }

    pub fn references(&self) -> u32 {
        self.0.get().map_or(0, |slot| slot.state.lock().references)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(slot) = self.0.get() {
            slot.state.lock().object = None;
            table::give_back(slot);
        }
    }
}

/// Gives the application one more reference to `object`.
pub fn retain<T: Kind>(object: &Arc<T>) -> RawHandle {
    let mut state = object.handle().0.get_or_init(take_slot).state.lock();
    if state.references == 0 {
        state.object = Some(Arc::<T>::downgrade(object));
        state.keep_alive = Some(object.clone());
    }
    if state.references == 0 || object.is_counted() {
        state.references += 1;
    }
    object.handle().raw()
}

/// Gives the application a handle without a reference, for an object whose owner decides its life.
pub fn lend<T: Kind>(object: &Arc<T>) -> RawHandle {
    object.handle().0.get_or_init(take_slot).state.lock().object = Some(Arc::<T>::downgrade(object));
    object.handle().raw()
}

/// Takes one of the application's references. The caller's `Arc` keeps destructors out of the lock.
pub fn release<T: Kind>(object: &Arc<T>) -> Result<()> {
    let mut state = object.handle().0.get_or_init(take_slot).state.lock();
    ensure!(state.references > 0, { T::INVALID }, "the {} was released too often", T::NAME);
    if object.is_counted() {
        state.references -= 1;
    }
    if state.references == 0 {
        state.keep_alive = None;
    }
    Ok(())
}

/// The object of kind `T` behind a handle.
pub fn resolve<T: Kind>(raw: RawHandle) -> Result<Arc<T>> {
    let Some(object) = find(raw) else {
        bail!({ T::INVALID }, "{raw:?} is not a live {} of this platform", T::NAME);
    };
    let object: Arc<dyn Any + Send + Sync> = object;
    object.downcast().map_err(|_| error!({ T::INVALID }, "{raw:?} is not a {}, but another object", T::NAME))
}

/// The object behind a handle of any kind.
pub fn find(raw: RawHandle) -> Option<Arc<dyn Object>> {
    table::slot_at(raw.addr())?.state.lock().object.as_ref()?.upgrade()
}

/// Names the table that every handle points to. It must be called before the first [`retain`].
pub fn set_dispatch(table: &'static cl_icd_dispatch) {
    loader::DISPATCH.get_or_init(|| {
        fork::install_handlers();
        table
    });
}

/// Gives every handle, now and later, the loader's own word.
pub fn set_dispatch_data(data: *mut c_void) {
    let _no_new_slots = FREE.lock();
    loader::set_data(data, table::slots().map(|slot| &slot.header));
}
