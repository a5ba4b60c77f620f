//! Keeps all knowledge of x86 in the folders of that name.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

const FOLDERS: [&str; 6] = ["compiler", "icd", "kernels", "os", "src", "tests"];
const EXTENSIONS: [&str; 7] = ["rs", "c", "cpp", "h", "cl", "ll", "ir"];

/// A bare `x86` is allowed, as the name of the modules.
const WORDS: [&str; 4] = [
    r"(?i:x86[-_.]\w|\bavx|\bs?sse\d?\b|\bf16c\b)|CpuLevel::V\d",
    r"(?i:\bx87\b|mxcsr|\b[xyz]mm\d*\b|\br(ax|sp|ip)\b)",
    r"\bv(p[a-z]{3,}|(gather|scatter|maskmov|mov|fm|blend)\w+)\b",
    r"(?i:cpuid)|\b(mfence|pshufb|cmov\w*|rdtsc)\b|\b_mm\d*_",
];

fn sources(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| sources(entry.unwrap().path())).collect();
    }
    Vec::from_iter(EXTENSIONS.iter().any(|it| path.extension() == Some(it.as_ref())).then_some(path))
}

#[test]
fn only_the_modules_for_x86_name_its_levels_and_instructions() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let words = Regex::new(&WORDS.join("|")).unwrap();
    let (mut inside, mut outside) = (0, Vec::new());
    for file in FOLDERS.iter().flat_map(|folder| sources(root.join(folder))) {
        let (name, text) = (file.strip_prefix(root).unwrap(), fs::read(&file).unwrap());
        for word in words.find_iter(&String::from_utf8_lossy(&text)) {
            match name.iter().any(|part| part == "x86") {
                true => inside += 1,
                false => outside.push(format!("{}: {}", name.display(), word.as_str())),
            }
        }
    }
    assert!(inside > 0, "the search finds nothing even where there is much");
    assert_eq!(outside, [""; 0]);
}
