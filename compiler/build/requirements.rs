//! Names the system packages that the build lacks.

use std::path::Path;
use std::process;

/// Each line has a Debian package and one of its files. A relative path starts in LLVM's folder.
const REQUIREMENTS: &str = include_str!("requirements.txt");

pub fn check(llvm: &Path) {
    let requirements = REQUIREMENTS.lines().filter_map(|line| line.split_once(' '));
    let (packages, files): (Vec<_>, Vec<_>) = requirements
        .map(|(package, file)| (package, llvm.join(file)))
        .filter(|(_, file)| !file.exists())
        .unzip();
    if packages.is_empty() {
        return;
    }
    for file in files {
        println!("cargo::error={} is missing", file.display());
    }
    println!("cargo::error=on Debian, run: sudo apt-get install {}", packages.join(" "));
    // Cargo fails the build for the errors above. Another status would bury them under its own report.
    process::exit(0);
}
