//! Calls Clang, through `clang.cpp`.

use std::ffi::{CString, c_char};
use std::marker::PhantomData;
use std::os::unix::ffi::OsStrExt;
use std::slice;

use ferrocl_protocol::language::{FEATURES, all_extensions};
use ferrocl_protocol::message::Source;
use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};

use crate::fatal;
use crate::limits::EXPANDED_BYTES;
use crate::llvm::{Context, Unit};

/// The folder in memory that holds the source and its headers. Logs leave it out.
const FOLDER: &str = "/<memory>/";
pub const SOURCE: &str = "<source>";
const PRELUDE: &str = "<prelude>";
const OWN_HEADERS: [(&str, &[u8]); 2] = [
    (PRELUDE, include_bytes!("prelude.h")),
    ("<opencl-c-base.h>", include_bytes!(concat!(env!("CLANG_HEADERS"), "/opencl-c-base.h"))),
];

/// `-O1` only changes what is emitted: it gives `inline` functions a body, and forbids no later pass.
/// Kernels pun types freely, so no aliasing rule is taken from C.
const FIXED_ARGUMENTS: &str = "-triple spir64 -O1 -fdeclare-opencl-builtins \
    -cl-kernel-arg-info -disable-lifetime-markers -relaxed-aliasing -no-enable-noundef-analysis \
    -discard-value-names -ffp-contract=on -nostdsysteminc -nobuiltininc -fno-ident -ferror-limit 20 \
    -disable-pragma-debug-crash -Wno-unknown-warning-option -fno-strict-float-cast-overflow \
    -U__SPIR__ -U__SPIR -U__SPIR64__ -U__SPIR64 -D__OPENCL_VERSION__=310 -DCL_VERSION_3_1=310 \
    -D__IMAGE_SUPPORT__=1";

/// Clang defines these macros, and those of many extensions, only from OpenCL C 2.0 on. But an extension
/// belongs to every version.
const LATE_MACROS: [&str; 2] =
    ["__opencl_c_integer_dot_product_input_4x8bit", "__opencl_c_integer_dot_product_input_4x8bit_packed"];

/// Clang has made errors of these over the years, and programs that other drivers accept contain them.
const ONLY_WARNINGS: [&str; 3] =
    ["-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-Wno-error=implicit-int"];

/// The prelude looks for these two.
const PRIVATE_ARRAYS: &str = "-D__ferrocl_private_array_parameters";
const INTEL_SUB_GROUPS: &str = "-D__ferrocl_intel_sub_groups";

const INTEL_PREFIX: &[u8] = b"intel_sub_group_";

pub struct Outcome<'c> {
    /// Absent after an error.
    pub unit: Option<Unit<'c>>,
    pub log: String,
    pub repeatable: bool,
}

#[repr(C)]
struct Bytes<'a>(*const u8, usize, PhantomData<&'a [u8]>);

impl<'a> Bytes<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.as_ptr(), bytes.len(), PhantomData)
    }
}

#[repr(C)]
struct File<'a> {
    path: Bytes<'a>,
    text: Bytes<'a>,
}

#[repr(C)]
struct Job<'a> {
    arguments: *const *const c_char,
    argument_count: usize,
    files: *const File<'a>,
    file_count: usize,
    memory_folder: Bytes<'a>,
    working_folder: Bytes<'a>,
    log: &'a mut String,
    append_to_log: unsafe extern "C" fn(&mut String, Bytes),
    expansion_limit: usize,
    refuse_expansion: extern "C" fn(),
    repeatable: bool,
    watched_prefix: Bytes<'a>,
    has_watched_name: bool,
}

#[expect(improper_ctypes, reason = "the log is opaque to C++")]
unsafe extern "C" {
    fn ferrocl_run_clang(context: LLVMContextRef, job: &mut Job) -> LLVMModuleRef;
}

/// # Safety
/// `text` is readable.
unsafe extern "C" fn append_to_log(log: &mut String, text: Bytes) {
    // SAFETY: the caller's promise.
    log.push_str(&String::from_utf8_lossy(unsafe { slice::from_raw_parts(text.0, text.1) }));
}

extern "C" fn refuse_expansion() {
    fatal::refuse(format!(
        "error: macros and includes expand to more than the limit of {} MiB\n",
        EXPANDED_BYTES >> 20
    ))
}

/// A parameter that is written as an array is a pointer like any other, and so generic where those are. Clang by
/// itself makes it private, and a program that relies on that gets a second try.
pub fn run<'c>(context: &'c Context, source: &Source, options: &[Vec<u8>]) -> Outcome<'c> {
    let first = run_with_declarations(context, source, options);
    if first.unit.is_some() {
        return first;
    }
    let second = run_with_declarations(context, source, &[options, &[PRIVATE_ARRAYS.into()]].concat());
    if second.unit.is_some() { second } else { first }
}

/// Declares Intel's functions of sub-groups if the source names one. A header or a macro may turn out to do that.
fn run_with_declarations<'c>(context: &'c Context, source: &Source, options: &[Vec<u8>]) -> Outcome<'c> {
    let is_expected = source.text.windows(INTEL_PREFIX.len()).any(|part| part == INTEL_PREFIX);
    match (!is_expected).then(|| run_once(context, source, options)) {
        Some((outcome, false)) => outcome,
        _ => run_once(context, source, &[options, &[INTEL_SUB_GROUPS.into()]].concat()).0,
    }
}

/// Also tells whether any name starts with [`INTEL_PREFIX`].
fn run_once<'c>(context: &'c Context, source: &Source, options: &[Vec<u8>]) -> (Outcome<'c>, bool) {
    let arguments = arguments(options);
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.as_ptr()).collect();
    let own =
        OWN_HEADERS.into_iter().chain([(SOURCE, &*source.text)]).map(|(name, text)| (name.as_bytes(), text));
    let named = own.chain(source.headers.iter().map(|header| (&*header.name, &*header.text)));
    let placed: Vec<_> = named.map(|(name, text)| (path(name), without_terminator(text))).collect();
    let files: Vec<_> =
        placed.iter().map(|(path, text)| File { path: Bytes::new(path), text: Bytes::new(text) }).collect();
    let mut log = String::new();
    let mut job = Job {
        arguments: arguments.as_ptr(),
        argument_count: arguments.len(),
        files: files.as_ptr(),
        file_count: files.len(),
        memory_folder: Bytes::new(FOLDER.as_bytes()),
        working_folder: Bytes::new(source.directory.as_bytes()),
        log: &mut log,
        append_to_log,
        expansion_limit: EXPANDED_BYTES,
        refuse_expansion,
        repeatable: true,
        watched_prefix: Bytes::new(INTEL_PREFIX),
        has_watched_name: false,
    };
    // SAFETY: the job's arrays outlive the call, which gives up the module that it makes.
    let unit = unsafe {
        let module = ferrocl_run_clang(context.raw(), &mut job);
        (!module.is_null()).then(|| Unit::adopt(context, module))
    };
    let Job { repeatable, has_watched_name, .. } = job;
    (Outcome { unit, repeatable, log: without_memory_folder(&log) }, has_watched_name)
}

pub fn without_memory_folder(text: &str) -> String {
    text.replace(FOLDER, "")
}

/// Programs often count a string's zero byte in its length.
fn without_terminator(text: &[u8]) -> &[u8] {
    text.strip_suffix(b"\0").unwrap_or(text)
}

fn path(name: &[u8]) -> Vec<u8> {
    let folder = if name.starts_with(b"/") { "" } else { FOLDER };
    [folder.as_bytes(), name].concat()
}

/// Headers are looked for in memory, then where the options say, then in the working folder.
fn arguments(options: &[Vec<u8>]) -> Vec<CString> {
    let supported: Vec<_> = all_extensions().chain(FEATURES.iter().copied()).collect();
    let extensions = format!("-cl-ext=-all,+{}", supported.join(",+"));
    let (prelude, source) = (format!("{FOLDER}{PRELUDE}"), format!("{FOLDER}{SOURCE}"));
    let macros = all_extensions().chain(LATE_MACROS).flat_map(|name| ["-D", name]);
    let fixed = FIXED_ARGUMENTS.split_whitespace().chain(macros);
    let before = fixed.chain([&extensions, "-include", &prelude, "-I", FOLDER]);
    let is_strict = options.iter().any(|option| option == b"-Werror");
    let before = before.chain(ONLY_WARNINGS.into_iter().filter(|_| !is_strict));
    let after = ["-I", ".", &source];
    let words =
        before.map(str::as_bytes).chain(options.iter().map(Vec::as_slice)).chain(after.map(str::as_bytes));
    words.map(|word| CString::new(word).expect("options end at a zero byte")).collect()
}
