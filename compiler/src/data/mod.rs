//! LLVM's typed constants and addresses, as plain bytes and offsets.

mod contents;
mod offset;

pub use contents::Contents;
pub use offset::Offset;
