//! The driver's heap: the host's `malloc`, with a reserve for when that fails.
//!
//! Rust ends the process if an allocation fails. So the calls in progress finish from the reserve, and later
//! ones ask [`is_short`] before they start. Work whose size the application chooses asks [`has_room`].

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use linked_list_allocator::Heap;

use super::lock;

/// Its pages cost nothing before they are needed.
const RESERVE_BYTES: usize = 16 << 20;
/// More than any call allocates, besides its copies of the application's data.
pub const CALL_BYTES: usize = 1 << 20;

static mut RESERVED: MaybeUninit<[u8; RESERVE_BYTES]> = MaybeUninit::uninit();
static RESERVE: Mutex<Heap> = Mutex::new(Heap::empty());
static IS_SHORT: AtomicBool = AtomicBool::new(false);

/// Whether the system has refused memory since the last [`end_shortage`].
pub fn is_short() -> bool {
    IS_SHORT.load(Ordering::Relaxed)
}

pub fn begin_shortage() {
    IS_SHORT.store(true, Ordering::Relaxed);
}

pub fn end_shortage() {
    IS_SHORT.store(false, Ordering::Relaxed);
}

/// Whether the system would provide this much now.
pub fn has_room(bytes: usize) -> bool {
    // SAFETY: the block is freed at once. The optimizer must not take it for granted.
    unsafe {
        let block = black_box(libc::malloc(bytes));
        libc::free(block);
        !block.is_null()
    }
}

pub struct Allocator;

// SAFETY: each block comes from one of two allocators, and its address says which takes it back.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        let block = unsafe { System.alloc(layout) };
        if block.is_null() { take_reserved(layout) } else { block }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise. A block that the system cannot resize stays as it was.
        unsafe {
            let resized =
                if is_reserved(block) { ptr::null_mut() } else { System.realloc(block, layout, size) };
            if !resized.is_null() {
                return resized;
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe {
            if is_reserved(block) {
                lock(&RESERVE).deallocate(NonNull::new_unchecked(block), layout);
            } else {
                System.dealloc(block, layout);
            }
        }
    }
}

fn is_reserved(block: *mut u8) -> bool {
    block.addr().wrapping_sub((&raw const RESERVED).addr()) < RESERVE_BYTES
}

#[cold]
fn take_reserved(layout: Layout) -> *mut u8 {
    begin_shortage();
    let mut reserve = lock(&RESERVE);
    if reserve.size() == 0 {
        // SAFETY: this happens once, and nothing else uses the bytes.
        unsafe { reserve.init((&raw mut RESERVED).cast(), RESERVE_BYTES) };
    }
    reserve.allocate_first_fit(layout).map_or(ptr::null_mut(), NonNull::as_ptr)
}
