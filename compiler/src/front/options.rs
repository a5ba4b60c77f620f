//! The options of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use ferrocl_protocol::message::{Failure, Language};
use ferrocl_protocol::program::ProgramKind;

use super::Mode;

/// Each permits something that a program's results need not show, so a link may ignore it.
const PERMISSIONS_AT_LINK: [&str; 6] = [
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-unsafe-math-optimizations",
];

/// These ask for what always holds, or permit what would gain nothing.
const WITHOUT_EFFECT: [&str; 8] = [
    "-cl-denorms-are-zero",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-strict-aliasing",
];

const FOR_CLANG: [&str; 3] = ["-cl-single-precision-constant", "-w", "-Werror"];

/// Lines, names and the source itself, for `ferrocl check` and `ferrocl explain`.
const DEBUG: &str =
    "-debug-info-kind=limited -dwarf-version=5 -gembed-source -fdebug-compilation-dir=/<nowhere>";

/// The objects of a program are never destroyed, and only one work-item constructs them.
const CXX: &str = "-x clcpp -fc++-static-destructors=none -fno-threadsafe-statics -fno-rtti";

#[derive(Debug, Default)]
pub struct CompileOptions {
    pub for_clang: Vec<Vec<u8>>,
    /// Floating-point operations may be rearranged.
    pub unsafe_math: bool,
    pub mode: Mode,
}

impl CompileOptions {
    pub fn parse(text: &[u8], language: Language) -> Result<Self, Failure> {
        let invalid = Failure::InvalidOptions;
        let mut options = Self::default();
        let mut words = split(text).map_err(invalid)?.into_iter();
        let (mut version, mut asks_for_whole_groups) = ("CL1.2".to_owned(), false);
        while let Some(word) = words.next() {
            match &*String::from_utf8_lossy(&word) {
                option @ ("-D" | "-I") => {
                    let value =
                        words.next().ok_or_else(|| invalid(format!("option '{option}' needs a value")))?;
                    options.for_clang.extend([option.into(), value]);
                }
                "-cl-opt-disable" => options.mode.unoptimized = true,
                "-g" => options.for_clang.extend(DEBUG.split(' ').map(Vec::from)),
                "-cl-unsafe-math-optimizations" => options.unsafe_math = true,
                "-cl-fast-relaxed-math" => {
                    (options.mode.relaxed_math, options.unsafe_math) = (true, true);
                    options.for_clang.push("-D__FAST_RELAXED_MATH__".into());
                }
                "-cl-uniform-work-group-size" => asks_for_whole_groups = true,
                option if let Some(named) = option.strip_prefix("-cl-std=") => version = named.into(),
                option if WITHOUT_EFFECT.contains(&option) => {}
                option if is_for_clang(option) => options.for_clang.push(word.clone()),
                option => return Err(invalid(format!("unknown build option '{}'", option.escape_debug()))),
            }
        }
        let dialect = dialect(&version)
            .ok_or_else(|| invalid(format!("unknown build option '-cl-std={}'", version.escape_debug())))?;
        let unsafe_math = options.unsafe_math.then_some("-cl-unsafe-math-optimizations");
        options.for_clang.splice(..0, dialect.split(' ').chain(unsafe_math).map(Vec::from));
        let is_first_generation = language == Language::OpenCl && version.starts_with("CL1.");
        options.mode.partial_groups = !is_first_generation && !asks_for_whole_groups;
        Ok(options)
    }
}

/// Clang's arguments for a version of the language.
fn dialect(version: &str) -> Option<String> {
    Some(match version {
        "CL1.0" | "CL1.1" | "CL1.2" | "CL2.0" | "CL3.0" => format!("-x cl -cl-std={version}"),
        // It adds only what extensions have added to 3.0.
        "CL3.1" => "-x cl -cl-std=CL3.0 -U__OPENCL_C_VERSION__ -D__OPENCL_C_VERSION__=310".into(),
        "CLC++" | "CLC++1.0" | "CLC++2021" => format!("{CXX} -cl-std={version}"),
        _ => return None,
    })
}

fn is_for_clang(option: &str) -> bool {
    option.starts_with("-D") || option.starts_with("-I") || FOR_CLANG.contains(&option)
}

/// What a link with these options makes.
pub fn link_result(text: &[u8]) -> Result<ProgramKind, String> {
    let (mut library, mut needs_library) = (false, false);
    for word in split(text)? {
        match &*String::from_utf8_lossy(&word) {
            "-create-library" => library = true,
            "-enable-link-options" => needs_library = true,
            option if PERMISSIONS_AT_LINK.contains(&option) => {}
            option => return Err(format!("unknown link option '{}'", option.escape_debug())),
        }
    }
    match (library, needs_library) {
        (true, _) => Ok(ProgramKind::Library),
        (false, true) => Err("option '-enable-link-options' needs '-create-library'".into()),
        (false, false) => Ok(ProgramKind::Executable),
    }
}

/// Splits at white space outside double quotes. A backslash escapes a double quote or a space.
///
/// These are not a shell's rules, by which `-D C='a'` and `-D S(x)= #x` would lose characters.
fn split(text: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quoted = false;
    let mut bytes = text.iter().copied().take_while(|&byte| byte != 0).peekable();
    while let Some(byte) = bytes.next() {
        if byte.is_ascii_whitespace() && !quoted {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match byte {
            b'"' => quoted = !quoted,
            b'\\' => word.push(bytes.next_if(|next| b"\" ".contains(next)).unwrap_or(byte)),
            _ => word.push(byte),
        }
    }
    if quoted {
        return Err("the options end inside double quotes".into());
    }
    words.extend(word);
    Ok(words)
}
