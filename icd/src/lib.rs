//! How OpenCL programs come to find the driver, which is an installable client driver (ICD) of their loader.
//!
//! A [`Site`] installs a [`Build`] and registers it, [`loader`] knows where a loader looks, and [`doctor`] asks a real one.

mod build;
pub mod doctor;
mod draft;
pub mod loader;
pub mod shell;
mod site;
mod unpack;
mod versions;

pub use build::Build;
pub use site::Site;
pub use unpack::loadable_library;
