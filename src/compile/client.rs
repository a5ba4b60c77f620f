//! The compiler processes: finding the executable, starting it, and lending out connections.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
use std::mem::{self, ManuallyDrop};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::{io, thread};

use ferrocl_protocol::handshake::BuildId;
use ferrocl_protocol::message::{Failure, Reply, Request};
use ferrocl_protocol::wire;

use crate::os::{self, PerProcess, lock};

/// Bounds the memory of compilers on a machine with many cores.
const MAX_PROCESSES: usize = 8;

static POOL: PerProcess<Pool> = PerProcess::new();

pub fn build_id() -> Result<BuildId, Failure> {
    Ok(executable()?.id)
}

/// Sends a request, and once more to a new process if the first one has idled out or died.
pub fn ask(request: &Request) -> Result<Reply, Failure> {
    let executable = executable()?;
    let mut lease = POOL.get().lease();
    let reply = lease.ask(executable, request).or_else(|_| lease.ask(executable, request));
    match reply {
        Ok(Reply::Failure(failure)) => Err(failure),
        Ok(reply) => Ok(reply),
        Err(error) if matches!(error.kind(), UnexpectedEof | ConnectionReset | BrokenPipe) => {
            Err(Failure::Internal("the compiler process ended without an answer".into()))
        }
        Err(error) => Err(executable.failure(&error)),
    }
}

/// Starts the first process without making the caller wait for it.
pub fn start_early() {
    let pool = POOL.get();
    let mut state = lock(&pool.state);
    if state.leased > 0 || state.starting || !state.idle.is_empty() {
        return;
    }
    let start = move || {
        // The first request reports any failure.
        let connection = executable().ok().and_then(|executable| Connection::start(executable).ok());
        let mut state = lock(&pool.state);
        state.idle.extend(connection);
        state.starting = false;
        pool.changed.notify_all();
    };
    state.starting = os::thread::spawn("ferrocl-start", start).is_ok();
}

struct Executable {
    path: PathBuf,
    id: BuildId,
}

impl Executable {
    fn failure(&self, error: &io::Error) -> Failure {
        unusable(&self.path, error)
    }
}

fn unusable(path: &Path, error: &io::Error) -> Failure {
    Failure::Internal(format!("cannot use {}: {error}", path.display()))
}

/// A failure is not remembered: the file may come back, or the process get a free descriptor.
fn executable() -> Result<&'static Executable, Failure> {
    static EXECUTABLE: PerProcess<OnceLock<Executable>> = PerProcess::new();
    if let Some(known) = EXECUTABLE.get().get() {
        return Ok(known);
    }
    let library = own_library();
    let path = library.canonicalize().map_err(|error| unusable(library, &error))?.with_file_name("ferrocl");
    let id = BuildId::of_compiler(&path).map_err(|error| unusable(&path, &error))?;
    Ok(EXECUTABLE.get().get_or_init(|| Executable { path, id }))
}

fn own_library() -> &'static Path {
    // SAFETY: `dladdr` knows the address of any loaded function. The name that it gives lives as long as
    // the library, which is never unloaded.
    let name = unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        if libc::dladdr(own_library as *const _, &mut info) == 0 {
            c""
        } else {
            CStr::from_ptr(info.dli_fname)
        }
    };
    Path::new(OsStr::from_bytes(name.to_bytes()))
}

struct Pool {
    state: Mutex<PoolState>,
    changed: Condvar,
    limit: usize,
}

impl Default for Pool {
    fn default() -> Self {
        // Background variants take one process at a time, so there is always another for those who wait.
        let limit = thread::available_parallelism().map_or(1, usize::from).min(MAX_PROCESSES) + 1;
        Self { state: Mutex::default(), changed: Condvar::new(), limit }
    }
}

#[derive(Default)]
struct PoolState {
    idle: Vec<Connection>,
    leased: usize,
    /// An early process is on its way to `idle`.
    starting: bool,
}

impl Pool {
    fn lease(&self) -> Lease<'_> {
        let must_wait = |state: &mut PoolState| state.starting || state.leased >= self.limit;
        let waited = self.changed.wait_while(lock(&self.state), must_wait);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.leased += 1;
        Lease { pool: self, connection: state.idle.pop() }
    }
}

/// The right to use one process.
struct Lease<'a> {
    pool: &'a Pool,
    connection: Option<Connection>,
}

impl Lease<'_> {
    /// A connection that fails is dropped, so the next call starts a new process.
    fn ask(&mut self, executable: &Executable, request: &Request) -> io::Result<Reply> {
        let mut connection = match self.connection.take().filter(Connection::is_ours) {
            Some(connection) => connection,
            None => Connection::start(executable)?,
        };
        wire::send(&mut *connection.socket, request)?;
        let reply = wire::receive(&mut *connection.socket)?;
        self.connection = Some(connection);
        Ok(reply)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.pool.state);
        state.idle.extend(self.connection.take());
        state.leased -= 1;
        self.pool.changed.notify_one();
    }
}

struct Connection {
    /// The standard library writes with `MSG_NOSIGNAL`, so a dead compiler raises no `SIGPIPE`.
    socket: ManuallyDrop<UnixStream>,
    identity: (u64, u64),
}

impl Connection {
    fn start(executable: &Executable) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        // A copy never takes the number of a standard stream that the host has closed. If `ours` has one,
        // it keeps the compiler's other streams from getting it.
        let mut socket = ours.try_clone()?;
        let mut launcher = Command::new(&executable.path)
            .arg("serve")
            .env_remove("LD_PRELOAD")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        // This fails if the host ignores `SIGCHLD`. The greeting shows whether the start worked.
        let _ = launcher.wait();
        executable.id.expect(&mut socket)?;
        Ok(Self { identity: identify(&socket)?, socket: ManuallyDrop::new(socket) })
    }

    /// A host may close descriptors that it does not own, and then reuse their numbers.
    fn is_ours(&self) -> bool {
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
