//! Builds the driver for the executable to carry, because `cargo install` copies no library.

use std::process::Command;
use std::{env, fs};

use crate::tools::{Tools, run};

/// Names the file to embed in `EMBEDDED_DRIVER`. It is empty if `FERROCL_EMBED_DRIVER` is 0.
pub fn embed(tools: &Tools) {
    println!("cargo:rerun-if-env-changed=FERROCL_EMBED_DRIVER");
    let embedded = tools.output.join("embedded-driver");
    println!("cargo:rustc-env=EMBEDDED_DRIVER={}", embedded.display());
    if env::var_os("FERROCL_EMBED_DRIVER").is_some_and(|value| value == "0") {
        return fs::write(embedded, []).expect("Cargo's folder is writable");
    }
    for input in ["../src", "../build.rs", "../Cargo.toml", "../Cargo.lock", "../os", "abi", "protocol"] {
        println!("cargo:rerun-if-changed={input}");
    }
    let [cargo, target] = ["CARGO", "TARGET"].map(|name| env::var(name).expect("Cargo sets this"));
    let folder = tools.output.join("driver");
    let mut build = Command::new(cargo);
    build.args(["build", "--quiet", "--release", "--locked", "--manifest-path", "../Cargo.toml"]);
    run(build.args(["--target", &target, "--target-dir"]).arg(&folder));
    fs::copy(folder.join(target).join("release/libferrocl.so"), embedded).expect("Cargo built the driver");
}
