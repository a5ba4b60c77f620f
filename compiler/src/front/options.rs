//! The options of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use ferrocl_protocol::message::Failure;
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
const WITHOUT_EFFECT: [&str; 9] = [
    "-cl-denorms-are-zero",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-strict-aliasing",
    "-g",
];

const FOR_CLANG: [&str; 4] =
    ["-cl-single-precision-constant", "-cl-unsafe-math-optimizations", "-w", "-Werror"];

const VERSIONS: [&str; 4] = ["CL1.0", "CL1.1", "CL1.2", "CL3.0"];

#[derive(Debug, Default)]
pub struct CompileOptions {
    pub for_clang: Vec<Vec<u8>>,
    pub mode: Mode,
}

impl CompileOptions {
    pub fn parse(text: &[u8]) -> Result<Self, Failure> {
        let invalid = Failure::InvalidOptions;
        let mut options = Self::default();
        let mut words = split(text).map_err(invalid)?.into_iter();
        let (mut version, mut asks_for_whole_groups) = ("CL1.2", false);
        while let Some(word) = words.next() {
            match &*String::from_utf8_lossy(&word) {
                option @ ("-D" | "-I") => {
                    let value =
                        words.next().ok_or_else(|| invalid(format!("option '{option}' needs a value")))?;
                    options.for_clang.extend([option.into(), value]);
                }
                "-cl-opt-disable" => options.mode.unoptimized = true,
                "-cl-fast-relaxed-math" => {
                    options.mode.relaxed_math = true;
                    options
                        .for_clang
                        .extend(["-cl-unsafe-math-optimizations", "-D__FAST_RELAXED_MATH__"].map(Vec::from));
                }
                "-cl-uniform-work-group-size" => asks_for_whole_groups = true,
                "-cl-std=CL2.0" => {
                    let reason = "error: the device supports OpenCL C 1.0, 1.1, 1.2 and 3.0, but not 2.0\n";
                    return Err(Failure::Rejected(reason.into()));
                }
                option if let Some(named) = version_in(option) => {
                    version = named;
                    options.for_clang.push(word.clone());
                }
                option if WITHOUT_EFFECT.contains(&option) => {}
                option if is_for_clang(option) => options.for_clang.push(word.clone()),
                option => return Err(invalid(format!("unknown build option '{}'", option.escape_debug()))),
            }
        }
        options.mode.partial_groups = version >= "CL2.0" && !asks_for_whole_groups;
        Ok(options)
    }
}

fn version_in(option: &str) -> Option<&'static str> {
    let named = option.strip_prefix("-cl-std=")?;
    VERSIONS.into_iter().find(|&version| version == named)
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
