//! An error is one of the specification's codes, and a sentence with the offending values.

use opencl_sys::cl_int;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {reason}", code.name)]
pub struct Error {
    pub code: ErrorCode,
    pub reason: String,
}

#[derive(Clone, Copy, Debug)]
pub struct ErrorCode {
    pub value: cl_int,
    pub name: &'static str,
}

/// `code!(CL_INVALID_VALUE)` is that [`ErrorCode`].
macro_rules! code {
    ($name:ident) => {
        $crate::error::ErrorCode { value: opencl_sys::$name, name: stringify!($name) }
    };
}

/// An [`Error`] from a code, given by its name or as an [`ErrorCode`] in braces, and a format.
macro_rules! error {
    ($name:ident, $($reason:tt)+) => {
        $crate::error::error!({ $crate::error::code!($name) }, $($reason)+)
    };
    ({ $code:expr }, $($reason:tt)+) => {
        $crate::error::Error { code: $code, reason: format!($($reason)+) }
    };
}

/// Returns an [`error!`].
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error::error!($($error)+))
    };
}

/// Returns an [`error!`] unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            $crate::error::bail!($($error)+);
        }
    };
}

pub(crate) use {bail, code, ensure, error};
