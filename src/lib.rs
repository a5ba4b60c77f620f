//! An OpenCL driver whose one device is the CPU.

pub mod compile;
pub mod cpu;
pub mod log;
pub mod os;
pub mod settings;
