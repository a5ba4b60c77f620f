//! Compiles the built-in functions, ours and libclc's, into one library.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::entries;
use crate::tools::{Tools, in_parallel, read, run};

#[path = "../protocol/src/language.rs"]
#[expect(dead_code, reason = "the library needs only what changes the language")]
mod language;

const LIBCLC: &str = "/usr/lib/clc/nvptx64--.bc";

const CLANG_FLAGS: &str = "-cc1 -triple spir64 -cl-std=CL3.0 -finclude-default-header \
    -fdeclare-opencl-builtins -D__IMAGE_SUPPORT__=1 -O1 -disable-llvm-passes -disable-lifetime-markers \
    -relaxed-aliasing -no-enable-noundef-analysis -discard-value-names -ffp-contract=off -fno-builtin \
    -cl-fp32-correctly-rounded-divide-sqrt";

/// Nothing is inlined here: that is decided for each kernel.
const PASSES: &str =
    "-passes=function(lower-expect,sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg)";

/// Returns the path of the library, in the form that [`entries`] describes.
pub fn build(tools: &Tools, folder: &Path) -> PathBuf {
    println!("cargo:rerun-if-changed={}", folder.display());
    let headers = tools.clang_headers();
    let mut parts = in_parallel(&sources(folder), |source| compile(tools, [folder, &headers], source));
    let wanted = folder.join("math/libclc.txt");
    parts.extend(wanted.exists().then(|| take_from_libclc(tools, &read(wanted))));
    tools.cached("txt", (&parts, include_str!("entries.rs")), |output| {
        let mut link = tools.command("llvm-link");
        link.args(["-S", "--suppress-warnings", "/dev/null"]).args(&parts);
        fs::write(output, entries::split(&run(&mut link))).expect("the build cache is writable");
    })
}

fn sources(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return Vec::from_iter(
            path.extension().is_some_and(|end| end == "cl" || end == "ll").then(|| path.to_owned()),
        );
    }
    let children = fs::read_dir(path).expect("the built-ins are readable").flatten();
    let mut found: Vec<_> = children.flat_map(|child| sources(&child.path())).collect();
    found.sort();
    found
}

fn compile(tools: &Tools, [ours, clangs]: [&Path; 2], source: &Path) -> PathBuf {
    if source.extension().is_some_and(|end| end == "ll") {
        return tools.cached("bc", read(source), |output| {
            run(tools.command("llvm-as").arg(source).arg("-o").arg(output));
        });
    }
    let extensions = [language::EXTENSIONS, language::FEATURES].concat().join(",+");
    let extensions = format!("{extensions},-__opencl_c_generic_address_space");
    let clang = || -> Command {
        let mut clang = tools.command("clang");
        clang.args(CLANG_FLAGS.split_whitespace()).arg(format!("-cl-ext=-all,+{extensions}"));
        clang.arg("-I").arg(ours).arg("-internal-isystem").arg(clangs).arg(source);
        clang
    };
    let preprocessed = run(clang().args(["-E", "-P"]));
    tools.cached("bc", (preprocessed, &extensions, CLANG_FLAGS, PASSES), |output| {
        run(clang().args(["-emit-llvm-bc", "-o"]).arg(output));
        run(tools.command("opt").arg(PASSES).arg(output).arg("-o").arg(output));
    })
}

/// Each line of `wanted` has the name that built-ins call, then libclc's symbol.
fn take_from_libclc(tools: &Tools, wanted: &str) -> PathBuf {
    let lines = wanted.lines().filter(|line| !line.starts_with('#'));
    let pairs: Vec<_> = lines.filter_map(|line| line.trim().split_once(char::is_whitespace)).collect();
    tools.cached("ll", &pairs, |output| {
        let symbols: Vec<_> = pairs.iter().map(|(_, symbol)| symbol.trim()).collect();
        let mut extract = tools.command("opt");
        extract.args(["-S", "-passes=internalize,globaldce", LIBCLC]);
        let mut text = run(extract.arg(format!("-internalize-public-api-list={}", symbols.join(","))));
        for ((name, _), symbol) in pairs.iter().zip(symbols) {
            assert!(text.contains(&format!("@{symbol}(")), "libclc has no {symbol}");
            text = text.replace(&format!("@{symbol}("), &format!("@{name}("));
        }
        // The linker drops `linkonce_odr` functions that no earlier file calls.
        let text = text.replace("addrspace(4)", "addrspace(2)").replace("define linkonce_odr ", "define ");
        let portable: Vec<_> = text.lines().filter(|line| !line.starts_with("target ")).collect();
        fs::write(output, portable.join("\n")).expect("the build cache is writable");
    })
}
