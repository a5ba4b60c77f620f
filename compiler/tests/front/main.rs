//! Tests of the stages before the small IR, of the server and of the command line.

mod command;
mod executable;
mod fuzz;
mod gangs;
mod growth;
mod limits;
mod linking;
mod options;
mod plans;
mod recursion;
mod server;
mod signatures;
mod simplify;
mod sources;
mod target;
mod volatile;

use ferrocl_abi::facts::Facts;
use ferrocl_compiler::cpu::Cpu;
use ferrocl_compiler::front;
use ferrocl_compiler::pipeline::Compilation;
use ferrocl_ir::Space;
use ferrocl_ir::interpret::{self, Memory, NdRange};
use ferrocl_os::arch::CpuLevel;
use ferrocl_protocol::message::{Built, Failure, Language, Source};
use ferrocl_protocol::program::Program;

fn source(text: impl AsRef<[u8]>, options: &str) -> Source {
    Source {
        language: Language::OpenCl,
        text: text.as_ref().to_vec(),
        options: options.into(),
        headers: Vec::new(),
        directory: "/".into(),
    }
}

fn build(text: impl AsRef<[u8]>, options: &str) -> Result<Built, Failure> {
    front::build(&source(text, options))
}

/// A kernel `k` that stores the value of `expression`.
fn storing(expression: &str) -> String {
    format!("kernel void k(global int *out) {{ *out = {expression}; }}\n")
}

fn value_of(expression: &str, options: &str) -> i32 {
    result(&build(storing(expression), options).unwrap().program)
}

/// What one work-item of kernel `k` leaves in its one argument, an `int` that starts as 0.
fn result(program: &Program) -> i32 {
    result_on(program, &Facts::default(), cpu(32))
}

/// The processor whose registers have this size.
fn cpu(register_bytes: u32) -> Cpu {
    Cpu::generic(CpuLevel::all().find(|level| level.register_bytes() == register_bytes).unwrap())
}

fn result_on(program: &Program, facts: &Facts, cpu: Cpu) -> i32 {
    let module = Compilation { program, kernel: "k", facts, cpu }.work_item_ir().unwrap();
    let mut memory = Memory::default();
    let out = memory.add(Space::Global, &[0; 4]);
    let range = NdRange { work_dim: 1, global_offset: [0; 3], global_size: [1; 3], local_size: [1; 3] };
    interpret::run(&module, &range, &out.to_le_bytes(), &mut memory, 1 << 20).unwrap();
    i32::from_le_bytes(memory.contents(out).try_into().unwrap())
}

#[track_caller]
fn assert_rejected(outcome: Result<Built, Failure>, reason: &str) {
    match outcome.map(|built| built.log) {
        Err(Failure::Rejected(log)) => assert!(log.contains(reason), "{reason:?} is not in {log:?}"),
        other => panic!("expected a log with {reason:?}, got {other:?}"),
    }
}
