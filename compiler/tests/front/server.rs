//! A compiler process, spoken to as the driver does.

use std::borrow::Cow;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use ferrocl_abi::facts::Facts;
use ferrocl_os::arch::CpuLevel;
use ferrocl_protocol::handshake::BuildId;
use ferrocl_protocol::message::{Kernel, Reply, Request};
use ferrocl_protocol::program::Program;
use ferrocl_protocol::wire;

pub const FERROCL: &str = env!("CARGO_BIN_EXE_ferrocl");

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Server(pub UnixStream);

impl Server {
    pub fn start() -> Self {
        Self::start_after("")
    }

    /// `setup` is for a shell.
    pub fn start_after(setup: &str) -> Self {
        let (mut socket, theirs) = UnixStream::pair().unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut launcher = Command::new("sh");
        launcher.args(["-c", &format!("{setup}\nexec \"$0\" serve"), FERROCL]);
        assert!(launcher.stdin(OwnedFd::from(theirs)).stderr(Stdio::null()).status().unwrap().success());
        BuildId::of_compiler(Path::new(FERROCL)).unwrap().expect(&mut socket).unwrap();
        Self(socket)
    }

    pub fn ask(&mut self, request: Request) -> io::Result<Reply> {
        wire::send(&mut self.0, &request)?;
        wire::receive(&mut self.0)
    }

    pub fn generate(&mut self, program: &Program, kernel: &str) -> io::Result<Reply> {
        let kernel = Kernel {
            program: Cow::Borrowed(program),
            name: kernel.into(),
            cpu: CpuLevel::LOWEST,
            cache: None,
        };
        self.ask(Request::Generate(kernel, Facts::default()))
    }
}
