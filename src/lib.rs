//! An OpenCL driver whose one device is the CPU.
