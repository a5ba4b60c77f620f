//! Commands that the user may paste into a shell.

use std::ffi::OsStr;

/// One word of such a command.
pub fn quoted(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    shlex::try_quote(&word).expect("paths and arguments hold no zero byte").into_owned()
}
