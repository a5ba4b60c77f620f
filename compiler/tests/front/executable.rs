//! The `ferrocl` executable, as the driver uses it.

use std::io::Read;
use std::net::Shutdown;

use ferrocl_protocol::message::{Failure, Reply, Request};
use ferrocl_protocol::program::Program;

use crate::server::Server;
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
