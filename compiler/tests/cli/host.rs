//! The program in `host.c`.

use super::*;

/// The name of the kernel that the word `odd` launches.
pub const ODD_NAME: &str = "a\"b\n1 2 forged\x1b";

impl User {
    /// Someone who has that program as `./host`.
    pub fn with_host() -> Self {
        let user = Self::new();
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/host.c");
        printed(user.command("cc", "-pthread -o host").args([source, "-lOpenCL"]), 0);
        user
    }
}
