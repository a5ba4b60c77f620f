//! One compiler process, and the socket to it.

use std::io::{self, ErrorKind, Read, Write};
use std::mem::ManuallyDrop;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};

use ferrocl_protocol::handshake::BuildId;
use ferrocl_protocol::message::{Reply, Request};
use ferrocl_protocol::wire;

use super::progress::{self, Progress};
use crate::os::file;

pub struct Connection {
    socket: Socket,
    process: u32,
}

impl Connection {
    pub fn start(executable: &Path, id: BuildId) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        // A copy never takes the number of a standard stream that the host has closed. If `ours` has one,
        // it keeps the compiler's other streams from getting it.
        let socket = Socket::new(ours.try_clone()?)?;
        let mut launcher = Command::new(executable)
            .arg("serve")
            .env_remove("LD_PRELOAD")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let greeted = id.expect(&mut socket.exchange_with(launcher.id()));
        if greeted.is_err() && matches!(launcher.try_wait(), Ok(None)) {
            let _ = launcher.kill();
        }
        // This fails if the host ignores `SIGCHLD`. The greeting shows whether the start worked.
        let _ = launcher.wait();
        Ok(Self { socket, process: greeted? })
    }

    pub fn ask(&self, request: &Request) -> io::Result<Reply> {
        let mut exchange = self.socket.exchange_with(self.process);
        wire::send(&mut exchange, request)?;
        wire::receive(&mut exchange)
    }
}

struct Socket {
    /// The standard library writes with `MSG_NOSIGNAL`, so a dead compiler raises no `SIGPIPE`.
    stream: ManuallyDrop<UnixStream>,
    identity: (u64, u64),
}

impl Socket {
    fn new(stream: UnixStream) -> io::Result<Self> {
        stream.set_read_timeout(Some(progress::INTERVAL))?;
        stream.set_write_timeout(Some(progress::INTERVAL))?;
        Ok(Self { identity: file::identity(&stream)?, stream: ManuallyDrop::new(stream) })
    }

    /// A host may close descriptors that it does not own, and then reuse their numbers.
    fn is_ours(&self) -> bool {
        file::identity(&*self.stream).is_ok_and(|identity| identity == self.identity)
    }

    fn exchange_with(&self, process: u32) -> Exchange<'_> {
        Exchange { socket: self, progress: Progress::of(process) }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if self.is_ours() {
            // This ends the compiler even if a fork of the host has a copy of the socket.
            let _ = self.stream.shutdown(Shutdown::Both);
            // SAFETY: the stream is not used again.
            unsafe { ManuallyDrop::drop(&mut self.stream) };
        }
    }
}

/// Reads and writes that wait for as long as the other process makes progress.
struct Exchange<'a> {
    socket: &'a Socket,
    progress: Progress,
}

impl Exchange<'_> {
    fn persist(&mut self, mut transfer: impl FnMut(&UnixStream) -> io::Result<usize>) -> io::Result<usize> {
        while self.socket.is_ours() {
            match transfer(&self.socket.stream) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    self.progress.check()?;
                }
                outcome => return outcome,
            }
        }
        Err(io::Error::other("the host has closed the socket"))
    }
}

impl Read for Exchange<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.persist(|mut stream| stream.read(bytes))
    }
}

impl Write for Exchange<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|mut stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
