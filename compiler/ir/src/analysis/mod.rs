//! Facts about a function. An analysis changes nothing, and is out of date once the function changes.

pub mod cfg;
pub mod dominators;
pub mod duration;
pub mod liveness;
pub mod loops;
pub mod ranges;
pub mod workload;
pub mod zeros;
