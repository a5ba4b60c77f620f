//! One compiler process, and the socket to it.

use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};

use ferrocl_protocol::handshake::BuildId;
use ferrocl_protocol::message::{Reply, Request};
use ferrocl_protocol::wire;

pub struct Connection {
    /// The standard library writes with `MSG_NOSIGNAL`, so a dead compiler raises no `SIGPIPE`.
    socket: ManuallyDrop<UnixStream>,
    identity: (u64, u64),
}

impl Connection {
    pub fn start(executable: &Path, id: BuildId) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        // A copy never takes the number of a standard stream that the host has closed. If `ours` has one,
        // it keeps the compiler's other streams from getting it.
        let mut socket = ours.try_clone()?;
        let mut launcher = Command::new(executable)
            .arg("serve")
            .env_remove("LD_PRELOAD")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        // This fails if the host ignores `SIGCHLD`. The greeting shows whether the start worked.
        let _ = launcher.wait();
        id.expect(&mut socket)?;
        Ok(Self { identity: identify(&socket)?, socket: ManuallyDrop::new(socket) })
    }

    pub fn ask(&mut self, request: &Request) -> io::Result<Reply> {
        wire::send(&mut *self.socket, request)?;
        wire::receive(&mut *self.socket)
    }

    /// A host may close descriptors that it does not own, and then reuse their numbers.
    pub fn is_ours(&self) -> bool {
        identify(&self.socket).is_ok_and(|identity| identity == self.identity)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.is_ours() {
            // SAFETY: the socket is not used again.
            unsafe { ManuallyDrop::drop(&mut self.socket) };
        }
    }
}

fn identify(socket: &UnixStream) -> io::Result<(u64, u64)> {
    // SAFETY: the file is only asked for its metadata, and never closed.
    let metadata = ManuallyDrop::new(unsafe { File::from_raw_fd(socket.as_raw_fd()) }).metadata()?;
    Ok((metadata.dev(), metadata.ino()))
}
