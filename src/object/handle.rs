//! The handles that applications hold, and their reference counts.
//!
//! A handle is the address of a slot in a table that is never freed. The loader can therefore read the
//! dispatch pointer even of a released handle, and the driver can judge any value without following it.
//!
//! The application's references count as one `Arc`. A handle stays valid for as long as anything holds
//! its object, so a context that only a queue still holds can be used and retained again.

use std::any::Any;
use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};

use opencl_sys::cl_icd::cl_icd_dispatch;

use super::context::Context;
use crate::error::{ErrorCode, Result, bail, ensure, error};
use crate::os::{self, heap, lock};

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
        self.0.get().map_or(0, |slot| lock(&slot.tenant).references)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(slot) = self.0.get() {
            lock(&slot.tenant).object = None;
            lock(&FREE).slots.push_back(slot);
        }
    }
}

/// Gives the application one more reference to `object`.
pub fn retain<T: Kind>(object: &Arc<T>) -> RawHandle {
    let mut tenant = lock(&object.handle().0.get_or_init(take_slot).tenant);
    if tenant.references == 0 {
        tenant.object = Some(Arc::<T>::downgrade(object));
        tenant.keep_alive = Some(object.clone());
    }
    if tenant.references == 0 || object.is_counted() {
        tenant.references += 1;
    }
    object.handle().raw()
}

/// Gives the application a handle without a reference, for an object whose owner decides its life.
pub fn lend<T: Kind>(object: &Arc<T>) -> RawHandle {
    lock(&object.handle().0.get_or_init(take_slot).tenant).object = Some(Arc::<T>::downgrade(object));
    object.handle().raw()
}

/// Takes one of the application's references. The caller's `Arc` keeps destructors out of the lock.
pub fn release<T: Kind>(object: &Arc<T>) -> Result<()> {
    let mut tenant = lock(&object.handle().0.get_or_init(take_slot).tenant);
    ensure!(tenant.references > 0, { T::INVALID }, "the {} was released too often", T::NAME);
    if object.is_counted() {
        tenant.references -= 1;
    }
    if tenant.references == 0 {
        tenant.keep_alive = None;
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
    let slot = CHUNKS.iter().map_while(OnceLock::get).find_map(|chunk| {
        let distance = raw.addr().checked_sub(chunk.as_ptr().addr())?;
        chunk.get(distance / size_of::<Slot>()).filter(|_| distance.is_multiple_of(size_of::<Slot>()))
    })?;
    lock(&slot.tenant).object.as_ref()?.upgrade()
}

/// Names the table that every handle points to. It must be called before the first [`retain`].
pub fn set_dispatch(table: &'static cl_icd_dispatch) {
    DISPATCH.get_or_init(|| {
        os::around_fork(before_fork, after_fork);
        table
    });
}

/// Gives every handle, now and later, the loader's own word.
pub fn set_dispatch_data(data: *mut c_void) {
    let _no_new_slots = lock(&FREE);
    DISPATCH_DATA.store(data, Ordering::Relaxed);
    CHUNKS
        .iter()
        .map_while(OnceLock::get)
        .flatten()
        .for_each(|slot| slot.dispatch_data.store(data, Ordering::Relaxed));
}

/// The first two fields are the layout that `cl_khr_icd` 2.0 prescribes.
#[repr(C)]
struct Slot {
    dispatch: &'static cl_icd_dispatch,
    dispatch_data: AtomicPtr<c_void>,
    tenant: Mutex<Tenant>,
}

#[derive(Default)]
struct Tenant {
    object: Option<Weak<dyn Object>>,
    keep_alive: Option<Arc<dyn Object>>,
    references: u32,
}

struct FreeSlots {
    /// Oldest first, so that a released handle stays invalid for as long as possible.
    slots: VecDeque<&'static Slot>,
    chunks: usize,
}

/// Each chunk has twice the slots of the one before.
const FIRST_CHUNK: usize = 256;
/// A slot is used again only after at least this many others.
const QUARANTINE: usize = FIRST_CHUNK / 2;

static DISPATCH: OnceLock<&cl_icd_dispatch> = OnceLock::new();
static DISPATCH_DATA: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
static CHUNKS: [OnceLock<Box<[Slot]>>; 32] = [const { OnceLock::new() }; 32];
static FREE: Mutex<FreeSlots> = Mutex::new(FreeSlots { slots: VecDeque::new(), chunks: 0 });

fn take_slot() -> &'static Slot {
    let mut free = lock(&FREE);
    if !free.replenish() {
        // The quarantined slots serve the calls in progress.
        heap::begin_shortage();
    }
    free.slots.pop_front().expect("no call is admitted without free slots")
}

/// Returns whether there are slots for more handles.
pub fn replenish() -> bool {
    lock(&FREE).replenish()
}

impl FreeSlots {
    fn replenish(&mut self) -> bool {
        if self.slots.len() > QUARANTINE {
            return true;
        }
        let (count, mut chunk) = (FIRST_CHUNK << self.chunks, Vec::new());
        // The list has room for every slot, so that a release needs no memory.
        if chunk.try_reserve_exact(count).and_then(|()| self.slots.try_reserve_exact(2 * count)).is_err() {
            return false;
        }
        let dispatch = DISPATCH.get().expect("the dispatch table is set before the first handle");
        let slot = |_| Slot {
            dispatch,
            dispatch_data: DISPATCH_DATA.load(Ordering::Relaxed).into(),
            tenant: Mutex::default(),
        };
        chunk.extend((0..count).map(slot));
        self.slots.extend(CHUNKS[self.chunks].get_or_init(|| chunk.into()));
        self.chunks += 1;
        true
    }
}

/// The slots of the platform and the root device, which are taken first and never freed.
const PERMANENT_SLOTS: usize = 2;

type ForkGuards = (Vec<MutexGuard<'static, Tenant>>, MutexGuard<'static, FreeSlots>);

thread_local! {
    /// The locks that a child needs for objects of its own. Held across `fork`, they are no other thread's.
    static HELD_FOR_FORK: Cell<Option<ForkGuards>> = const { Cell::new(None) };
}

extern "C" fn before_fork() {
    let permanent = CHUNKS[0].get().into_iter().flatten().take(PERMANENT_SLOTS);
    let guards = (permanent.map(|slot| lock(&slot.tenant)).collect(), lock(&FREE));
    // A thread that is exiting has no thread-locals left, and forks unprotected.
    let _ = HELD_FOR_FORK.try_with(|held| held.set(Some(guards)));
}

extern "C" fn after_fork() {
    let _ = HELD_FOR_FORK.try_with(Cell::take);
}
