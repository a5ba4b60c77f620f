//! `ferrocl compile`

use std::fs;
use std::path::Path;
use std::process::Command;

use ferrocl_ir::spmd::Pass;
use strum::VariantArray;

use crate::server::FERROCL;
use crate::storing;

/// Standard output, or standard error after a failure.
fn run(folder: &Path, arguments: &str) -> Result<String, String> {
    let output =
        Command::new(FERROCL).current_dir(folder).args(arguments.split_whitespace()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

pub fn compile(file: &str, text: &str, arguments: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(file), text).unwrap();
    run(folder.path(), &format!("compile {file} {arguments}"))
}

#[test]
fn the_command_line_shows_each_stage_with_the_facts_in_it() {
    let text = "kernel void other() {}
        kernel void k(global int *out, short n) { out[get_global_id(0)] = n * A + get_local_size(1); }";
    for stage in ["simplified", "ir", "regions", "shapes", "vector-ir", "llvm", "asm"] {
        let facts = "--kernel k --options -DA=-1000 --argument n=-77 --local-size 16,3";
        let shown = compile("k.cl", text, &format!("--emit {stage} {facts}")).unwrap();
        assert!(shown.contains("77003") && !shown.contains("other"), "{shown}");
    }
}

#[test]
fn the_command_line_says_what_is_wrong() {
    let cases = [
        ("--kernel absent", "no kernel 'absent'"),
        ("--argument out=1", "no integer, sampler or image argument 'out'"),
        ("--local-size 4,0", "positive numbers"),
        ("--options -Dout=1", "error: "),
    ];
    for (arguments, reason) in cases {
        let complaint = compile("k.cl", &storing("1"), arguments).unwrap_err();
        assert!(complaint.contains(reason), "{complaint}");
    }
}

const REVERSAL: &str = "kernel void k(global int *a, local int *b) {
    b[get_local_id(0)] = a[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = b[63 - get_local_id(0)];
}";

#[test]
fn it_prints_after_the_passes_that_are_named() {
    let passes = |arguments| {
        let shown = compile("k.cl", REVERSAL, arguments).unwrap();
        Vec::from_iter(shown.lines().filter_map(|line| line.strip_prefix("; after ")).map(String::from))
    };
    assert_eq!(passes("--after plan,frames"), ["frames", "plan"]);
    assert_eq!(passes("--thorough --after all"), Vec::from_iter(Pass::VARIANTS.iter().map(Pass::to_string)));
}

#[test]
fn the_small_ir_that_it_prints_compiles_to_the_same_code() {
    let facts = "--thorough --local-size 64";
    let printed = compile("k.cl", REVERSAL, &format!("{facts} --emit ir")).unwrap();
    assert_eq!(compile("k.ir", &printed, facts).unwrap(), compile("k.cl", REVERSAL, facts).unwrap());

    let complaint = |text: String, arguments| compile("k.ir", &text, arguments).unwrap_err();
    assert!(complaint(printed.replace("barrier", "barier"), "").contains("barier"));
    assert!(complaint(printed.replace("barrier", "yield"), "").contains("only a vector module"));
    assert!(complaint(printed, "--emit simplified").contains("past that stage"));
}

/// Each listing is a command and what it prints, where a line of dots stands for any lines.
#[test]
fn the_walk_through_the_vectorizer_shows_what_the_commands_print() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let page = fs::read_to_string(root.join("docs/vectorizer.md")).unwrap();
    let variables = page.lines().filter_map(|line| line.strip_suffix('"')?.split_once("=\""));
    let page = variables.fold(page.clone(), |page, (name, value)| page.replace(&format!("${name}"), value));
    let listings: Vec<_> = page.split("```console\n$ ferrocl ").skip(1).collect();
    assert!(listings.len() >= 8);
    for listing in listings {
        let (command, quoted) = listing.split_once("```").unwrap().0.split_once('\n').unwrap();
        let printed = run(root, command).unwrap();
        quoted.split("...\n").fold(printed.as_str(), |rest, piece| {
            rest.split_once(piece).unwrap_or_else(|| panic!("`{command}` prints no\n{piece}in\n{printed}")).1
        });
    }
}
