//! The C entry points. Each is a plain function that has `validate` check its arguments, and makes one call into the
//! object model; [`dispatch`] says which C parameters become which argument.

mod absent;
mod argument;
mod boundary;
mod build;
mod command_buffer;
mod context;
mod device;
mod device_info;
mod dispatch;
mod enqueue;
mod event;
mod extensions;
mod icd;
mod identity;
mod image;
mod image_transfer;
mod info;
mod kernel;
mod launch;
mod memory;
mod mutable_dispatch;
mod outcome;
mod platform;
mod program;
mod queue;
mod references;
mod sampler;
mod shared;
mod sub_group;
mod transfer;
mod unified;
