//! An OpenCL driver whose one device is the CPU.
//!
//! Each layer uses only those after it: `api`, `validate`, `object`, `cpu`, `service`, `compile`, `os`.

mod api;
mod compile;
mod cpu;
mod error;
mod log;
mod object;
mod os;
mod profile;
mod service;
mod settings;
mod validate;
