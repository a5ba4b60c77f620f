//! The compiler of the ferrocl OpenCL driver: from OpenCL C to machine code.
