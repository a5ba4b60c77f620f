//! Link options of the driver library.

fn main() {
    // The driver's threads outlive any `dlclose`, so its code must stay mapped.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
