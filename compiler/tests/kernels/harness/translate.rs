//! OpenCL C to SPIR-V, by a tool that is not ours.

use std::process::Command;
use std::{env, fs};

use ferrocl_protocol::language::{EXTENSIONS, FEATURES};

/// Names another program, which takes Clang's options for OpenCL C, then `-o`, the module and the source.
const TRANSLATOR: &str = "FERROCL_TEST_TRANSLATOR";

pub fn to_spirv(text: &str, options: &[&str]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let [source, module] = ["kernel.cl", "kernel.spv"].map(|name| folder.path().join(name));
    fs::write(&source, text).expect("the folder is writable");
    let mut command = env::var_os(TRANSLATOR).map_or_else(clang, Command::new);
    let output =
        command.args(options).arg("-o").arg(&module).arg(source).output().expect("the translator starts");
    fs::read(module)
        .ok()
        .filter(|_| output.status.success())
        .ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

/// Optimized, a kernel would depend on all that LLVM wrongly assumes of a single work-item.
fn clang() -> Command {
    let mut clang = Command::new(concat!(env!("LLVM_SYS_221_PREFIX"), "/bin/clang"));
    clang.args(["--target=spirv64v1.4", "-c", "-O0", "-fno-crash-diagnostics"]);
    let extensions = "SPV_EXT_shader_atomic_float_add,+SPV_KHR_bit_instructions,+SPV_KHR_integer_dot_product,+SPV_KHR_subgroup_rotate";
    clang.arg("-mllvm").arg(format!("--spirv-ext=+{extensions}"));
    clang.args(
        EXTENSIONS
            .iter()
            .chain(FEATURES.iter().filter(|name| name.contains("dot_product")))
            .map(|name| format!("-D{name}")),
    );
    clang
}
