//! The `ferrocl` executable, as the driver and as people use it.

use std::io::Read;
use std::net::Shutdown;
use std::process::Command;

use ferrocl_protocol::message::{Failure, Reply, Request};
use ferrocl_protocol::program::Program;

use crate::server::{FERROCL, Server};
use crate::{source, storing};

#[test]
fn the_server_detaches_survives_failures_and_ends_with_its_socket() {
    let mut server = Server::start();
    let mut ask = |request| server.ask(request).unwrap();

    assert!(matches!(ask(Request::Build(source("nonsense", ""))), Reply::Failure(Failure::Rejected(_))));
    let deep = storing(&format!("*out{}", " + *out".repeat(5000)));
    assert!(matches!(ask(Request::Build(source(deep, ""))), Reply::Program(_)));
    let Reply::Program(built) = ask(Request::Build(source(storing("1"), ""))) else { panic!("no program") };
    let damaged = Program { bitcode: vec![0; 64], ..built.program.clone() };
    assert!(matches!(server.generate(&damaged, "k").unwrap(), Reply::Failure(Failure::Internal(_))));
    assert!(
        matches!(server.generate(&built.program, "k").unwrap(), Reply::Code(code) if !code.bytes.is_empty())
    );

    server.0.shutdown(Shutdown::Write).unwrap();
    assert_eq!(server.0.read(&mut [0]).unwrap(), 0);
}

/// Standard output, or standard error after a failure.
fn compile(text: &str, arguments: &str) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let output =
        Command::new(FERROCL).arg("compile").arg(file.path()).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn the_command_line_shows_each_stage_with_the_facts_in_it() {
    let text = "kernel void other() {}
        kernel void k(global int *out, short n) { out[get_global_id(0)] = n * A + get_local_size(1); }";
    for stage in ["simplified", "ir", "vector-ir", "llvm", "asm"] {
        let facts = "--kernel k --options -DA=-1000 --argument n=-77 --local-size 16,3";
        let shown = compile(text, &format!("--emit {stage} {facts}")).unwrap();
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
        let complaint = compile(&storing("1"), arguments).unwrap_err();
        assert!(complaint.contains(reason), "{complaint}");
    }
}
