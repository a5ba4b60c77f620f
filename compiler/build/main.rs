//! Builds the C++ side of the front end and the library of built-in functions, links Clang and LLVM, and embeds the
//! driver.

mod builtins;
mod driver;
mod entries;
mod requirements;
mod tools;

use std::path::{Path, PathBuf};

use tools::{Tools, run};

const CPP_SOURCES: &[&str] = &[
    "src/front/clang.cpp",
    "src/llvm/copies.cpp",
    "src/llvm/debug.cpp",
    "src/llvm/missing.cpp",
    "src/llvm/undefined.cpp",
    "src/llvm/machine.cpp",
];

const CLANG_LIBRARIES: &str = "CodeGen Frontend Driver Options Parse Serialization Sema APINotes Edit \
    AnalysisLifetimeSafety Analysis ASTMatchers AST Lex Basic Support";

/// What LLVM needs. Linking them statically shortens the start, and a wheel may not assume them.
const SYSTEM_LIBRARIES: [&str; 4] = ["stdc++", "ffi", "z", "zstd"];

fn main() {
    let tools = Tools::find();
    link_clang(&tools);
    link_llvm(&tools);
    driver::embed(&tools);
    let library = builtins::build(&tools, Path::new("../kernels/builtins"));
    println!("cargo:rustc-env=BUILTINS={}", library.display());
    println!("cargo:rustc-env=CLANG_HEADERS={}", tools.clang_headers().display());
}

fn compile_cpp(tools: &Tools, source: &str) -> PathBuf {
    println!("cargo:rerun-if-changed={source}");
    tools.cached("o", tools::read(source), |output| {
        let flags = run(tools.command("llvm-config").arg("--cxxflags"));
        let mut compile = tools.command("clang++");
        compile.args(flags.split_whitespace()).args(["-O1", "-fPIC", "-DNDEBUG", "-c", source, "-o"]);
        run(compile.arg(output));
    })
}

fn link_clang(tools: &Tools) {
    let objects = tools::in_parallel(CPP_SOURCES, |source| compile_cpp(tools, source));
    let archive = tools.output.join("libshim.a");
    let _ = std::fs::remove_file(&archive);
    run(tools.command("llvm-ar").arg("crs").arg(archive).args(objects));
    println!("cargo:rustc-link-search=native={}", tools.output.display());
    println!("cargo:rustc-link-lib=static:+whole-archive=shim");
    for library in CLANG_LIBRARIES.split_whitespace() {
        println!("cargo:rustc-link-lib=static:-bundle=clang{library}");
    }
}

fn link_llvm(tools: &Tools) {
    let configuration = |option| run(tools.command("llvm-config").args(["--link-static", option]));
    println!("cargo:rustc-link-search=native={}", configuration("--libdir").trim());
    for library in configuration("--libs").split_whitespace() {
        println!("cargo:rustc-link-lib=static:-bundle={}", library.trim_start_matches("-l"));
    }
    for library in SYSTEM_LIBRARIES {
        let archive = run(tools.command("clang++").arg(format!("-print-file-name=lib{library}.a")));
        let folder = Path::new(archive.trim()).parent().expect("a library is in a folder");
        println!("cargo:rustc-link-search=native={}", folder.display());
        println!("cargo:rustc-link-lib=static:-bundle={library}");
    }
    // Every first build waits for this executable to load, so the loader gets as little to do as possible.
    println!("cargo:rustc-link-arg-bins=-no-pie");
    // Templates leave megabytes of identical functions, which every package would carry.
    println!("cargo:rustc-link-arg-bins=-Wl,--icf=all");
}
