//! Tests that the library agrees with what Clang declares, and with the driver's image descriptor.

use std::collections::BTreeSet;
use std::fs;
use std::mem::offset_of;
use std::process::{Command, Output};

use ferrocl_abi::image::{Descriptor, Layout};
use ferrocl_protocol::language::{EXTENSIONS, FEATURES};
use regex_lite::{Captures, Regex};

fn clang(standard: &str, options: &str, source: &str) -> Output {
    let file = tempfile::Builder::new().suffix(".cl").tempfile().unwrap();
    fs::write(&file, format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}")).unwrap();
    Command::new(concat!(env!("LLVM_SYS_221_PREFIX"), "/bin/clang"))
        .args(["-target", "spir64", "-w", "-I", concat!(env!("CARGO_MANIFEST_DIR"), "/../kernels/builtins")])
        .args(["-Xclang", &format!("-cl-ext=-all,+{}", [EXTENSIONS, FEATURES].concat().join(",+"))])
        .arg(format!("-cl-std={standard}"))
        .args(options.split_whitespace())
        .arg(file.path())
        .output()
        .unwrap()
}

fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The name and type of each overload. Clang lists them all in the syntax tree of a call that fits none.
fn overloads(standard: &str) -> BTreeSet<[String; 2]> {
    let header = fs::read_to_string(concat!(env!("CLANG_HEADERS"), "/opencl-c.h")).unwrap();
    let declarations = header.lines().filter_map(|line| line.split_once("__ovld")?.1.split('(').next());
    let names: BTreeSet<_> = declarations.filter_map(|words| words.split_whitespace().last()).collect();
    let calls: String = names.iter().map(|name| format!("{name}(0, 0, 0, 0, 0, 0, 0, 0, 0);\n")).collect();
    let options = "-fsyntax-only -ferror-limit=0 -fno-spell-checking -Xclang -ast-dump=json -Xclang -ast-dump-filter=probe";
    let tree = clang(standard, options, &format!("void probe(void) {{ {calls} }}")).stdout;
    let field = |node: &str, key| Some(node.split_once(key)?.1.split('"').nth(2)?.to_owned());
    let overload = |node| Some([field(node, "\"name")?, field(node, "\"qualType")?]);
    let tree = String::from_utf8(tree).unwrap();

    tree.split("\"FunctionDecl\"").skip(2).filter_map(overload).collect()
}

/// Clang prints some types in forms that it cannot read.
fn in_source_form(types: &str) -> String {
    let vector = Regex::new(
        r"(char|short|int|long|half|float|double)([\w *]*) __attribute__\(\(ext_vector_type\((\d+)\)\)\)",
    );
    let atomic = Regex::new(r"_Atomic\((\w+)\)");
    let types = Regex::new(r"\bunsigned ").unwrap().replace_all(types, "u");
    let types = types.replace("__size_t", "size_t").replace("__ptrdiff_t", "ptrdiff_t");
    let types =
        vector.unwrap().replace_all(&types, |found: &Captures| [&found[1], &found[3], &found[2]].concat());
    atomic.unwrap().replace_all(&types, "atomic_$1").into_owned()
}

/// A function that calls each overload.
fn callers(overloads: &BTreeSet<[String; 2]>) -> String {
    // The attribute of a vector result is printed after the parameters.
    let line = |[name, ty]: &[String; 2]| match ty.split_once(") __attribute__") {
        Some((ty, _)) => format!("{name} {ty})\n"),
        None => format!("{name} {ty}\n"),
    };
    let lines: String = overloads.iter().map(line).collect();
    let caller = |(index, line): (usize, &str)| {
        let name = line.split(' ').next().unwrap();
        let types = &line[line.find('(').unwrap() + 1..line.rfind(')').unwrap()];
        let types = types.split(", ").filter(|ty| !["", "void"].contains(ty)).enumerate();
        let (parameters, arguments): (Vec<_>, Vec<_>) =
            types.map(|(n, ty)| (format!("{ty} a{n}"), format!("a{n}"))).unzip();
        format!("void f{index}({}) {{ {name}({}); }}\n", parameters.join(", "), arguments.join(", "))
    };
    in_source_form(&lines).lines().enumerate().map(caller).collect()
}

#[test]
fn every_declared_overload_is_defined() {
    let (mut seen, mut defined) = (BTreeSet::new(), 0);
    for standard in ["CL1.0", "CL1.1", "CL1.2", "CL3.0"] {
        let new = &overloads(standard) - &seen;
        let assembly = succeeded(clang(standard, "-O0 -S -emit-llvm -o -", &callers(&new)));
        let declared = assembly.lines().filter_map(|line| {
            line.strip_prefix("declare ")?.split(['@', '(']).find(|word| word.starts_with("_Z"))
        });
        let (found, missing): (Vec<_>, Vec<_>) = declared.partition(|name| super::defines(name));
        assert!(missing.is_empty(), "{standard} lacks {missing:?}");
        defined += found.len();
        seen.extend(new);
    }
    assert!(defined > 11_000, "only {defined} overloads were found");
}

#[test]
fn the_image_descriptor_has_one_layout_in_both_languages() {
    macro_rules! fields {
        ($($field:ident)*) => { [$((concat!("__builtin_offsetof(Descriptor, ", stringify!($field), ")"), offset_of!(Descriptor, $field))),*] };
    }
    macro_rules! flags {
        ($($flag:ident)*) => { [$((concat!("LAYOUT_", stringify!($flag)), Layout::$flag as usize)),*] };
    }
    // The simplifier finds the layout by its place.
    assert_eq!(offset_of!(Descriptor, layout), 0);
    let facts = fields!(layout size data pitch channel_order channel_type)
        .into_iter()
        .chain(flags!(CHANNEL_BYTES TWO_CHANNELS FOUR_CHANNELS SIGNED FLOAT BLUE_FIRST))
        .chain([("sizeof(Descriptor)", size_of::<Descriptor>())]);
    let assertions: String =
        facts.map(|(text, value)| format!("_Static_assert({text} == {value}, \"\");\n")).collect();
    succeeded(clang("CL3.0", "-fsyntax-only", &format!("#include \"image/descriptor.h\"\n{assertions}")));
}
