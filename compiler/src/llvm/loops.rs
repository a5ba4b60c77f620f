//! Full unrolling, with the choice of loops left to the caller.

use std::ffi::c_void;
use std::slice;

use llvm_sys::prelude::LLVMValueRef;

use super::Value;
use super::value::Block;

/// A loop that runs a constant number of rounds, unless it is left early.
#[repr(C)]
pub struct CountedLoop<'c> {
    blocks: *const Block<'c>,
    block_count: usize,
    pub rounds: u32,
    pub is_innermost: bool,
}

type Choose = unsafe extern "C" fn(state: *mut c_void, candidate: &CountedLoop) -> bool;

unsafe extern "C" {
    fn ferrocl_unroll_loops(function: LLVMValueRef, state: *mut c_void, choose: Choose);
}

impl<'c> CountedLoop<'c> {
    pub fn instructions(&self) -> impl Iterator<Item = Value<'c>> {
        // SAFETY: LLVM keeps the array for as long as it lends the loop.
        let blocks = unsafe { slice::from_raw_parts(self.blocks, self.block_count) };
        blocks.iter().flat_map(|block| block.instructions())
    }
}

impl Value<'_> {
    /// Offers a function's loops to `choose`, inner ones first. A loop with a `noduplicate` call is not offered.
    pub fn unroll_loops<F: FnMut(&CountedLoop) -> bool>(self, mut choose: F) {
        unsafe extern "C" fn call<F: FnMut(&CountedLoop) -> bool>(
            state: *mut c_void,
            candidate: &CountedLoop,
        ) -> bool {
            // SAFETY: `state` is the closure below.
            unsafe { (*state.cast::<F>())(candidate) }
        }
        assert!(self.first_block().is_some());
        // SAFETY: this is a function with a body, and the closure outlives the call.
        unsafe { ferrocl_unroll_loops(self.0, (&raw mut choose).cast(), call::<F>) }
    }
}
