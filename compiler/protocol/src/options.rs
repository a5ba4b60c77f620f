//! The options of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`. The driver reads them too, so it can
//! check those of a binary without starting the compiler.

use crate::message::{Failure, Language};
use crate::program::ProgramKind;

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

/// Programs carry these over from C compilers and other drivers, where they only tune the code or its making.
const CARRIED_OVER: &str = "-O -O0 -O1 -O2 -O3 -O4 -O5 -Os -Oz -Og -Ofast -g0 -profiling -spir-std=1.2 \
    -fstrict-aliasing -fno-strict-aliasing -funroll-loops -fno-unroll-loops";
const OF_OTHER_VENDORS: [&str; 3] = ["-cl-intel-", "-cl-nv-", "-fno-bin-"];

const FOR_CLANG: [&str; 3] = ["-cl-single-precision-constant", "-pedantic", "-w"];
const PREFIXES_FOR_CLANG: [&str; 4] = ["-D", "-I", "-U", "-W"];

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
    /// Built-in functions may be less accurate.
    pub relaxed_math: bool,
    pub unoptimized: bool,
    /// The local size need not divide the range.
    pub partial_groups: bool,
}

impl CompileOptions {
    pub fn parse(text: &[u8], language: Language) -> Result<Self, Failure> {
        split(text).and_then(|words| Self::of(words, language)).map_err(Failure::InvalidOptions)
    }

    fn of(words: Vec<Vec<u8>>, language: Language) -> Result<Self, String> {
        let mut options = Self::default();
        let mut words = words.into_iter();
        let (mut version, mut asks_for_whole_groups) = ("CL1.2".to_owned(), false);
        while let Some(word) = words.next() {
            let option = &*String::from_utf8_lossy(&word);
            let mut value = || words.next().ok_or_else(|| format!("option '{option}' needs a value"));
            match option {
                "-D" | "-I" | "-U" => options.for_clang.extend([option.into(), value()?]),
                // It names the source's file for a debugger.
                "-s" => _ = value()?,
                // The way in which a program was created tells its language.
                "-x" => match &*String::from_utf8_lossy(&value()?) {
                    "cl" | "spir" => {}
                    other => return Err(unknown(&format!("-x {other}"))),
                },
                "-cl-opt-disable" => options.unoptimized = true,
                "-g" | "-g1" | "-g2" | "-g3" | "-gline-tables-only" => {
                    options.for_clang.extend(DEBUG.split(' ').map(Vec::from))
                }
                "-cl-unsafe-math-optimizations" => options.unsafe_math = true,
                "-cl-fast-relaxed-math" => {
                    (options.relaxed_math, options.unsafe_math) = (true, true);
                    options.for_clang.push("-D__FAST_RELAXED_MATH__".into());
                }
                "-cl-uniform-work-group-size" => asks_for_whole_groups = true,
                _ if let Some(named) = option.strip_prefix("-cl-std=") => version = named.into(),
                _ if is_without_effect(option) => {}
                _ if is_for_clang(option) => options.for_clang.push(word.clone()),
                _ => return Err(unknown(option)),
            }
        }
        let dialect = dialect(&version).ok_or_else(|| unknown(&format!("-cl-std={version}")))?;
        let unsafe_math = options.unsafe_math.then_some("-cl-unsafe-math-optimizations");
        options.for_clang.splice(..0, dialect.split(' ').chain(unsafe_math).map(Vec::from));
        let is_first_generation = language == Language::OpenCl && version.starts_with("CL1.");
        options.partial_groups = !is_first_generation && !asks_for_whole_groups;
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

fn is_without_effect(option: &str) -> bool {
    WITHOUT_EFFECT.into_iter().chain(CARRIED_OVER.split(' ')).any(|known| known == option)
        || OF_OTHER_VENDORS.iter().any(|prefix| option.starts_with(prefix))
}

fn is_for_clang(option: &str) -> bool {
    FOR_CLANG.contains(&option) || PREFIXES_FOR_CLANG.iter().any(|prefix| option.starts_with(prefix))
}

fn unknown(option: &str) -> String {
    format!("unknown option '{}'", option.escape_debug())
}

/// What a link with these options makes.
///
/// Programs pass one string to both steps, so it may hold any option of the compiler. Those that the specification
/// lists for a link only permit something, and the others come too late.
pub fn link_result(text: &[u8]) -> Result<ProgramKind, String> {
    let mut words = split(text)?;
    let mut take = |option: &[u8]| words.extract_if(.., |word| word == option).count() > 0;
    let (library, needs_library) = (take(b"-create-library"), take(b"-enable-link-options"));
    CompileOptions::of(words, Language::OpenCl)?;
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
