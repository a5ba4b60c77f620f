//! An OpenCL driver whose one device is the CPU.
//!
//! Each layer uses only those after it: `api`, `validate`, `object`, `cpu`, `service`, `compile`, `lock`, `os`.

mod api;
mod compile;
mod cpu;
mod error;
mod lock;
mod log;
mod object;
mod profile;
mod service;
mod settings;
mod validate;

use ferrocl_os as os;

#[global_allocator]
static ALLOCATOR: os::heap::Allocator = os::heap::Allocator;
