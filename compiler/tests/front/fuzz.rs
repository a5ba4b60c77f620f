//! Damaged input for the parsers of build options, IR text and SPIR-V.

#[path = "../../../tests/support/fuzzing.rs"]
mod fuzzing;
#[path = "../kernels/harness/translate.rs"]
mod translate;

use std::fs;
use std::path::Path;

use fastrand::Rng;
use ferrocl_abi::facts::Facts;
use ferrocl_compiler::front;
use ferrocl_compiler::pipeline::Compilation;
use ferrocl_ir::{Module, Stage, verify};
use ferrocl_protocol::message::{Failure, Language, Reply, Request, Source};

use self::fuzzing::{edge, fuzz, mutate};
use crate::cpu;
use crate::server::Server;
use crate::{assert_rejected, build, result, source, storing};

/// The kernels of the file tests. A short run takes one in `step`.
fn samples(step: usize) -> Vec<String> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let step = if fuzzing::setting("FERROCL_FUZZ_SECONDS").is_some() { 1 } else { step };
    let kernels = paths.iter().filter(|path| path.extension() == Some("cl".as_ref()));
    kernels.step_by(step).map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

#[test]
fn options_are_refused_or_change_no_result() {
    let words = r#"-D -DA -DB=2 -D"C=3 4" -DF(x)=x -I -I. -I"/no such" ' " \ -w -Werror -g -cl-std=CL3.0 -cl-std=CLC++2021
        -cl-std= -cl-opt-disable -cl-fast-relaxed-math -create-library -enable-link-options -U -W -x -s -o -load @file = é"#;
    let words: Vec<_> = words.split_whitespace().collect();
    let object = front::compile(&source(storing("7"), "")).unwrap().program;
    fuzz(300, |rng| {
        let mut options = Vec::new();
        for _ in 0..rng.usize(..5) {
            options.extend([*pick(rng, &words), *pick(rng, &[" ", " ", "\n", "\t", ""])].concat().bytes());
        }
        if rng.bool() {
            mutate(rng, &mut options);
        }
        // The API takes a string.
        options.retain(|&byte| byte != 0);
        let linked = front::link(std::slice::from_ref(&object), &options);
        for outcome in [linked, front::build(&Source { options, ..source(storing("7"), "") })] {
            match outcome {
                Ok(built) if built.program.kernels.iter().any(|kernel| kernel.name == "k") => {
                    assert_eq!(result(&built.program), 7)
                }
                Err(Failure::Internal(reason)) => panic!("{reason}"),
                Err(failure) => assert_ne!(failure.to_string(), ""),
                Ok(_) => {}
            }
        }
    });
}

#[test]
fn ir_text_is_refused_or_prints_as_it_reads() {
    let mut texts = Vec::new();
    for program in
        samples(8).into_iter().flat_map(|text| build(text, "-cl-std=CL3.0")).map(|built| built.program)
    {
        let compilation = Compilation {
            program: &program,
            kernel: &program.kernels[0].name,
            facts: &Facts::default(),
            cpu: cpu(32),
        };
        let modules = [compilation.work_item_ir().unwrap(), compilation.vector_ir().unwrap().module];
        texts.extend(modules.map(|module| module.to_string()).into_iter().filter(|text| text.len() < 20_000));
    }
    fuzz(3000, |rng| {
        let text = pick(rng, &texts);
        let mut words: Vec<String> = text.split_inclusive([' ', '.', ',']).map(Into::into).collect();
        let place = rng.usize(..words.len());
        words[place] = match rng.u8(..3) {
            0 => pick(rng, &words).clone(),
            1 => words[place].replacen(|letter: char| letter.is_ascii_digit(), &edge(rng).to_string(), 1),
            _ => words[place].clone(),
        };
        let mut bytes = words.concat().into_bytes();
        if bytes == text.as_bytes() {
            mutate(rng, &mut bytes);
        }
        let Ok(module) = String::from_utf8_lossy(&bytes).parse::<Module>() else { return };
        if [Stage::WorkItem, Stage::Vector].into_iter().any(|stage| verify(&module, stage).is_ok()) {
            let printed = module.to_string();
            assert_eq!(printed.parse::<Module>().unwrap().to_string(), printed);
        }
    });
}

/// Most changes keep the module's framing, and so reach the code behind it.
fn mutate_module(rng: &mut Rng, bytes: &mut Vec<u8>) {
    const HEADER_WORDS: usize = 5;
    let mut words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let next =
        |&start: &usize| Some(start + (words[start] >> 16) as usize).filter(|&next| next < words.len());
    let starts: Vec<_> = std::iter::successors(Some(HEADER_WORDS), next).collect();
    let [(start, length), (other, other_length)] =
        [(); 2].map(|()| *pick(rng, &starts)).map(|start| (start, (words[start] >> 16) as usize));
    let operand = start + rng.usize(1..length.max(2)).min(length - 1);
    match rng.u8(..10) {
        0 => return mutate(rng, bytes),
        1 => drop(words.drain(start..start + length)),
        2 => drop(words.splice(start..start, words[other..other + other_length].to_vec())),
        3 => {
            words[start] = words[start] & !0xffff
                | *pick(rng, &[words[other], words[start] + 1, rng.clone().u32(..400)]) & 0xffff
        }
        4 => words[operand] = edge(rng) as u32,
        5 | 6 => words[operand] = words[operand].wrapping_add_signed(rng.i32(-2..=2)),
        _ => words[operand] = rng.u32(..words[3]),
    }
    *bytes = words.into_iter().flat_map(u32::to_le_bytes).collect();
}

#[test]
fn a_module_is_refused_at_its_build_or_gives_code() {
    let modules: Vec<_> =
        samples(8).iter().flat_map(|text| translate::to_spirv(text, &["-cl-std=CL3.0"])).collect();
    let (mut server, mut accepted) = (Server::start(), 0);
    fuzz(300, |rng| {
        let mut text = pick(rng, &modules).clone();
        mutate_module(rng, &mut text);
        let mut replies =
            vec![server.ask(Request::Build(Source { language: Language::SpirV, ..source(text, "") }))];
        if let Ok(Reply::Program(built)) = &replies[0] {
            accepted += 1;
            replies = built
                .program
                .kernels
                .iter()
                .map(|kernel| server.generate(&built.program, &kernel.name))
                .collect();
        }
        for reply in replies {
            if let Reply::Failure(failure) = reply.expect("the compiler lives") {
                assert!(matches!(&failure, Failure::Rejected(reason) if !reason.is_empty()), "{failure}");
            }
        }
    });
    assert!(accepted > 10, "only {accepted} modules reach code generation");
}

#[test]
fn a_kernel_without_a_name_is_refused() {
    let mut text = translate::to_spirv("kernel void abc() {}", &[]).unwrap();
    while let Some(start) = text.windows(4).position(|word| word == b"abc\0") {
        text[start] = 0;
    }
    assert_rejected(
        front::build(&Source { language: Language::SpirV, ..source(text, "") }),
        "a kernel has no name",
    );
}

#[test]
fn a_built_in_of_another_type_is_refused() {
    let text = "long a_name_of_equal_length(int); kernel void k(global int *out) { *out = a_name_of_equal_length(1); }";
    let mut text = translate::to_spirv(text, &[]).unwrap();
    while let Some(start) = text.windows(22).position(|name| name == b"a_name_of_equal_length") {
        text[start..start + 22].copy_from_slice(b"_Z10atomic_incPU3AS1Vi");
    }
    assert_rejected(front::build(&Source { language: Language::SpirV, ..source(text, "") }), "a wrong type");
}
