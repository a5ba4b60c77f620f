//! The settings. The command line shares their declaration.

pub use ferrocl_protocol::settings::{DeviceType, Variants, get};
