//! Rewrites that keep the meaning of a function, whichever work-items run it.

pub mod addresses;
pub mod alignment;
pub mod canonical;
pub mod excerpt;
pub mod inline;
pub mod parameters;
pub mod private;
pub mod reducible;
pub mod repair;
pub mod rewrite;
pub mod simplify;
pub mod words;
