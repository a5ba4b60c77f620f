//! The `ferrocl` executable.

fn main() {}
