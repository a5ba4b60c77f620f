//! LLVM's modules as plain, untyped handles, for code that inspects, rewrites and builds any instruction.
//!
//! They serve scalars and vectors alike. A method panics on a kind of object or an index that it does not apply to.
//!
//! # Conditions of use
//!
//! The methods are not marked `unsafe`, but three things are checked neither by types nor at run time. Each `SAFETY`
//! comment in this module relies on them, and so a mistake of a caller's can damage the compiler's process.
//!
//! - **Handles are live.** A [`Type`] or a constant number lives as long as its context. Any other [`Value`], and a
//!   [`Block`], is dead once it is erased or replaced, once a pass, a link or inlining has deleted it, and once its
//!   [`Unit`] is gone. Passes delete what they like, so keep no instruction or block across one.
//! - **Operands fit.** What is given to a [`Builder`], a constant or an intrinsic, or put in another value's place, has
//!   the kind and type that LLVM asks for, and a builder has a place to insert at. Only types with a size are measured.
//! - **Contexts do not mix.** The handles of one call come from one [`Context`].

mod attribute;
mod builder;
mod constant;
mod context;
mod copies;
mod debug;
mod instruction;
mod loops;
mod machine;
mod module;
#[cfg(test)]
mod tests;
mod text;
mod types;
mod undefined;
mod value;

use std::ffi::{CStr, c_char};

use llvm_sys::prelude::LLVMBool;
pub use llvm_sys::{LLVMLinkage as Linkage, LLVMOpcode as Opcode, LLVMTypeKind as TypeKind};

pub use attribute::{Attributes, Place};
pub use builder::Builder;
pub use context::Context;
pub use debug::Text;
pub use loops::CountedLoop;
pub use machine::{Machine, Output, host_cpu_name};
pub use module::Unit;
pub use types::{Form, Type};
pub use undefined::Dominators;
pub use value::{Block, Value};

/// The address spaces of the `spir64` target.
pub mod space {
    pub const PRIVATE: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const CONSTANT: u32 = 2;
    pub const LOCAL: u32 = 3;
    pub const GENERIC: u32 = 4;
}

/// Converts between our types and those of the C interface.
trait Cast<T> {
    fn cast_to(self) -> T;
}

impl<T> Cast<T> for T {
    fn cast_to(self) -> T {
        self
    }
}

impl Cast<bool> for LLVMBool {
    fn cast_to(self) -> bool {
        self != 0
    }
}

impl<T> Cast<bool> for *mut T {
    fn cast_to(self) -> bool {
        !self.is_null()
    }
}

impl Cast<*const c_char> for &CStr {
    fn cast_to(self) -> *const c_char {
        self.as_ptr()
    }
}

/// Handles, which are transparent, as an array for LLVM to read.
fn array<Handle, Raw>(handles: &[Handle]) -> *mut Raw {
    handles.as_ptr().cast_mut().cast()
}

/// Declares a handle that cannot outlive its context. Its object may die sooner.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($raw:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name<'c>(pub(super) $raw, std::marker::PhantomData<&'c ()>);

        impl<'c> super::Cast<$name<'c>> for $raw {
            fn cast_to(self) -> $name<'c> {
                assert!(!self.is_null(), concat!("LLVM gave no ", stringify!($name)));
                $name(self, std::marker::PhantomData)
            }
        }

        impl<'c> super::Cast<Option<$name<'c>>> for $raw {
            fn cast_to(self) -> Option<$name<'c>> {
                (!self.is_null()).then(|| self.cast_to())
            }
        }

        impl super::Cast<$raw> for $name<'_> {
            fn cast_to(self) -> $raw {
                self.0
            }
        }
    };
}

/// Declares methods that are one call each: the receiver, the arguments, then any fixed arguments. A first line
/// `where TEST;` names the receivers that they apply to.
macro_rules! methods {
    (where $applies:expr; $($(#[$doc:meta])* $vis:vis fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?
        = $function:ident $(($($fixed:expr),*))?;)*) => {
        $($(#[$doc])* #[track_caller] $vis fn $name(&self $(, $argument: $ty)*) $(-> $result)? {
            let applies: fn(&Self) -> bool = $applies;
            assert!(applies(self), concat!("`", stringify!($name), "` of the wrong kind of object"));
            // SAFETY: the receiver's kind is tested above or by the caller of a private method, as is any index.
            // The rest is among the module's conditions of use.
            unsafe { $function(self.0 $(, $argument.cast_to())* $($(, $fixed.cast_to())*)?) }.cast_to()
        })*
    };
    ($($methods:tt)*) => { methods! { where |_| true; $($methods)* } };
}

use {handle, methods};
