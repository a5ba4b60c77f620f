//! The error for LLVM code that the compiler cannot take.

/// The module holds something that the small IR cannot say.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not supported")]
pub struct Unsupported(String);

pub type Result<T> = std::result::Result<T, Unsupported>;

pub fn unsupported<T>(what: impl ToString) -> Result<T> {
    Err(Unsupported(what.to_string()))
}
