//! Messages between driver and compiler, and the machine code that the driver maps from them.

use std::borrow::Cow;
use std::ffi::c_void;
use std::io::ErrorKind;

use fastrand::Rng;
use ferrocl_abi::code::{Code, Fixup, FixupTarget, Helper, Runtime, Scratch};
use ferrocl_abi::facts::{Bias, Facts};
use ferrocl_os::LoadedCode;
use ferrocl_os::arch::CpuLevel;
use ferrocl_protocol::container::{check, decode};
use ferrocl_protocol::message::{Built, Failure, Header, Kernel, Language, Reply, Request, Source};
use ferrocl_protocol::wire::{receive, send};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{OPTIONS, SOURCE};
use crate::fuzzing::{fuzz, mutate};
use crate::programs::binary;
use crate::support::Rig;

fn frame(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    send(&mut bytes, message).unwrap();
    bytes
}

/// A damaged message, if it still is one. Then it survives another trip unchanged.
fn damaged<T: Serialize + DeserializeOwned>(rng: &mut Rng, message: &T) -> Option<T> {
    let mut bytes = frame(message);
    mutate(rng, &mut bytes);
    if let Some((prefix, body)) = bytes.split_first_chunk_mut().filter(|_| rng.u8(..8) > 0) {
        *prefix = (body.len() as u32).to_le_bytes();
    }
    let received = receive::<T>(&mut bytes.as_slice())
        .inspect_err(|error| {
            assert!(matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof))
        })
        .ok()?;
    let again = frame(&received);
    assert_eq!(frame(&receive::<T>(&mut again.as_slice()).unwrap()), again);
    Some(received)
}

#[test]
fn messages() {
    unsafe extern "C" fn print(_: *const c_void, _: *const u8, _: *const u64, _: u32) -> i32 {
        unreachable!("the code is never run")
    }
    let mut program = decode(&binary(Rig::new().program(SOURCE, OPTIONS))).unwrap();
    program.bitcode.truncate(16);
    let source = Source {
        language: Language::OpenCl,
        text: b"text".into(),
        options: OPTIONS.into(),
        headers: vec![Header { name: b"name".into(), text: b"header".into() }],
        directory: "/folder".into(),
    };
    let facts = Facts { local_size: Some([4, 2, 1]), arguments: vec![(1, 7)], ..Facts::default() };
    let requests = [
        Request::Build(source),
        Request::Link { inputs: vec![program.clone()], options: OPTIONS.into() },
        Request::Generate(
            Kernel {
                program: Cow::Owned(program.clone()),
                name: "k".into(),
                cpu: CpuLevel::LOWEST,
                cache: None,
            },
            facts,
        ),
    ];
    let targets = [(8, FixupTarget::Own(-4)), (56, FixupTarget::Helper(Helper::Printf))];
    let code = Code {
        checks: None,
        workload: Default::default(),
        compile_time: Default::default(),
        bytes: vec![0xcc; 64],
        entry: 16,
        fixups: targets.map(|(offset, target)| Fixup { offset, target }).into(),
        scratch: Scratch { fixed_bytes: 128, item_bytes: 4, padding: [16, 1, 1] },
        stack_bytes: 256,
        runtime: Runtime::Unbounded,
        challengers: vec![Bias::default()],
    };
    let replies = [
        Reply::Program(Built { program, log: "log".into(), repeatable: true }),
        Reply::Code(code),
        Reply::Failure(Failure::Rejected("reason".into())),
    ];
    fuzz(20_000, |rng| {
        let (request, reply) = (rng.choice(&requests).unwrap(), rng.choice(&replies).unwrap());
        damaged(rng, request);
        match damaged(rng, reply) {
            Some(Reply::Code(code)) => {
                let fits = |offset: u32, size| offset as usize + size <= code.bytes.len();
                let is_sound = fits(code.entry, 1) && code.fixups.iter().all(|fixup| fits(fixup.offset, 8));
                assert_eq!(LoadedCode::new(&code, print).is_ok(), is_sound);
            }
            Some(Reply::Program(Built { program, .. })) if check(&program).is_ok() => {
                for kernel in program.entries() {
                    let mut ends =
                        kernel.arguments.iter().map(|it| u64::from(it.offset) + u64::from(it.size));
                    assert!(ends.all(|end| end <= kernel.argument_bytes.into()));
                }
            }
            _ => {}
        }
    });
}
