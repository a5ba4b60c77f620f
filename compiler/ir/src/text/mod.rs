//! The text form, which `Display` writes and `FromStr` reads.
//!
//! ```text
//! var0 = constant size 12 align 8 bytes 00000000000000002a000000 relocate 0 var0 8
//!
//! function f0 "twice" {
//! b0:
//!     v0: ptr = argument.0
//!     v1: i64 = global_id.0
//!     v2: i1 = icmp.ult v1, i64 100       ; a comment
//!     branch v2, b1(f32 0.5), b2
//! b1(v3: f32):
//!     v4: f32 = call.f1 v3
//!     store.global.align4 v0, v4
//!     jump b2
//! b2:
//!     return
//! }
//!
//! function f1 "double" -> f32 {
//! b0(v0: f32):
//!     v1: f32 = fadd v0, v0
//!     return v1
//! }
//! ```
//!
//! A literal is a type and then a number, a list of lanes (`i32x2 [0, 1]`) or `undef`. A number in
//! hexadecimal gives the bits of any type. Printing numbers the reachable blocks and their values in
//! order, or with `{:#}` keeps the numbers that they have in memory. The parser takes any names for them.

mod lex;
mod parse;
mod print;
#[cfg(test)]
mod tests;
mod words;

pub use lex::ParseError;
pub(crate) use print::{Annotated, Notes, Printer};
pub use words::{number_text, parse_number};
