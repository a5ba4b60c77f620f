//! The one wrapper that turns a plain function into a C entry point.
//!
//! It converts raw parameters to [`Argument`]s, catches panics, reports errors and writes the
//! [`Outcome`]. Every pointer that the application passes is trusted here, by way of those two traits.
//!
//! [`Argument`]: super::argument::Argument
//! [`Outcome`]: super::outcome::Outcome

use std::any::Any;

use super::outcome::Outcome;
use crate::error::{Error, Result};
use crate::log;
use crate::object::handle::{self, RawHandle};
use crate::object::{contain_panic, room};
use crate::os::heap;

/// What becomes of a call while the process has run out of memory.
#[derive(Clone, Copy, PartialEq)]
pub enum InShortage {
    /// An application may need it to end its work and give memory back.
    Admit,
    Refuse,
}

/// The value for one slot of the dispatch table, which also gives the parameters their C types.
///
/// The first word is an [`InShortage`]. The call lists the C parameters in order. Those between two commas make one
/// argument of the function, and those after the arrow receive its result:
///
/// ```text
/// entry_point!(Refuse clCreateProgramWithSource, program::from_source, (context, count strings lengths) -> code)
/// ```
macro_rules! entry_point {
    ($in_shortage:ident $name:ident, $function:expr, ($($($input:ident)+),*) $(-> $($output:ident)+)?) => {{
        $crate::api::boundary::c_function!($($($input)+)* $($($output)+)?);
        c_function(|$($($input,)+)* $($($output,)+)?| {
            // SAFETY: the specification obliges the application to pass pointers that are null or valid.
            unsafe {
                $crate::api::boundary::cross(
                    stringify!($name),
                    $crate::api::boundary::InShortage::$in_shortage,
                    $crate::api::boundary::first!($($($input)+)*),
                    ($($($output),+)?),
                    || $function($($crate::api::argument::Argument::from_raw(($($input),+))?),*),
                )
            }
        })
    }};
}

/// Defines `c_function`, which gives a closure with these parameters the C calling convention.
/// Each parameter lends its name to its type.
macro_rules! c_function {
    ($($p:ident)*) => {
        #[allow(non_camel_case_types, clippy::type_complexity)]
        const fn c_function<F, R, $($p),*>(_: F) -> Option<unsafe extern "C" fn($($p),*) -> R>
        where
            F: Fn($($p),*) -> R + Copy,
        {
            unsafe extern "C" fn call<F: Fn($($p),*) -> R + Copy, R, $($p),*>($($p: $p),*) -> R {
                const { assert!(size_of::<F>() == 0) };
                // SAFETY: the closure has no bytes, so this is a copy of the one that was passed in.
                let closure = unsafe { std::mem::zeroed::<F>() };
                closure($($p),*)
            }
            Some(call::<F, R, $($p),*>)
        }
    };
}

macro_rules! first {
    () => {
        ()
    };
    ($first:ident $($rest:ident)*) => {
        $first
    };
}

pub(super) use {c_function, entry_point, first};

/// Runs the entry point `name`, whose first parameter is `subject`.
///
/// # Safety
///
/// That of [`Outcome::deliver`].
pub unsafe fn cross<Outputs: Copy, T: Outcome<Outputs>>(
    name: &str,
    in_shortage: InShortage,
    subject: impl Any,
    outputs: Outputs,
    function: impl FnOnce() -> Result<T>,
) -> T::Returned {
    let call = || {
        if in_shortage == InShortage::Refuse && heap::is_short() {
            room::after_shortage()?;
        }
        // SAFETY: passed on to the caller.
        unsafe { function()?.deliver(outputs) }
    };
    contain_panic(call).unwrap_or_else(|error| {
        report(name, &subject, &error);
        // SAFETY: passed on to the caller.
        unsafe { T::refuse(outputs, error.code.value) }
    })
}

#[cold]
fn report(name: &str, subject: &dyn Any, error: &Error) {
    let object = subject.downcast_ref::<RawHandle>().and_then(|&raw| handle::find(raw));
    let message = format!("{name}: {error}");
    match object.as_deref().and_then(handle::Object::context) {
        Some(context) => context.report(&message),
        None => log::line(format_args!("{message}")),
    }
}
