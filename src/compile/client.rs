//! The pool of compiler processes, which lends out a connection for each request.

use std::io;
use std::io::ErrorKind::{BrokenPipe, ConnectionReset, TimedOut, UnexpectedEof};
use std::sync::Condvar;

use ferrocl_protocol::message::{Failure, Reply, Request};

use super::compiler_file::CompilerFile;
use super::connection::Connection;
use crate::lock::{Mutex, rank};
use crate::os::{self, PerProcess};

/// Bounds the memory of compilers on a machine with many cores.
const MAX_PROCESSES: usize = 16;

static POOL: PerProcess<CompilerPool> = PerProcess::new();

/// Sends a request, and once more to a new process if the first one has idled out or died. One that
/// got stuck has cost too much time for that.
pub fn ask(request: &Request) -> Result<Reply, Failure> {
    let executable = CompilerFile::get()?;
    let mut lease = POOL.get().lease();
    let reply = lease.ask(executable, request).or_else(|error| match error.kind() {
        TimedOut => Err(error),
        _ => lease.ask(executable, request),
    });
    match reply {
        Ok(Reply::Failure(failure)) => Err(failure),
        Ok(reply) => Ok(reply),
        Err(error) if matches!(error.kind(), UnexpectedEof | ConnectionReset | BrokenPipe) => {
            Err(Failure::Internal("the compiler process ended without an answer".into()))
        }
        Err(error) if error.kind() == TimedOut => Err(Failure::Internal(error.to_string())),
        Err(error) => Err(executable.failure(&error)),
    }
}

/// How many compiles gain from running side by side. There is one more process, for whoever cannot wait.
pub fn most_at_once() -> usize {
    os::thread::usable_cores().min(MAX_PROCESSES)
}

/// Whether this host has needed a compiler.
pub fn has_compiler() -> bool {
    POOL.get().state.lock().is_needed
}

/// Starts the first process without making the caller wait for it.
pub fn start_early() {
    let pool = POOL.get();
    let mut state = pool.state.lock();
    if state.leased > 0 || state.starting || !state.idle.is_empty() {
        return;
    }
    let start = move || {
        // The first request reports any failure.
        let connection = CompilerFile::get().ok().and_then(|executable| executable.start().ok());
        let mut state = pool.state.lock();
        state.idle.extend(connection);
        state.starting = false;
        pool.changed.notify_all();
    };
    state.starting = os::thread::spawn("ferrocl-start", start).is_ok();
}

struct CompilerPool {
    state: Mutex<rank::CompilerPool, PoolState>,
    changed: Condvar,
    limit: usize,
}

impl Default for CompilerPool {
    fn default() -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), limit: most_at_once() + 1 }
    }
}

#[derive(Default)]
struct PoolState {
    idle: Vec<Connection>,
    leased: usize,
    /// An early process is on its way to `idle`.
    starting: bool,
    is_needed: bool,
}

impl CompilerPool {
    fn lease(&self) -> Lease<'_> {
        let must_wait = |state: &mut PoolState| state.starting || state.leased >= self.limit;
        let mut state = self.state.lock().wait_while(&self.changed, must_wait);
        (state.leased, state.is_needed) = (state.leased + 1, true);
        Lease { pool: self, connection: state.idle.pop() }
    }
}

/// The right to use one process.
struct Lease<'a> {
    pool: &'a CompilerPool,
    connection: Option<Connection>,
}

impl Lease<'_> {
    /// A connection that fails is dropped, so the next call starts a new process.
    fn ask(&mut self, executable: &CompilerFile, request: &Request) -> io::Result<Reply> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => executable.start()?,
        };
        let reply = connection.ask(request)?;
        self.connection = Some(connection);
        Ok(reply)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut state = self.pool.state.lock();
        state.idle.extend(self.connection.take());
        state.leased -= 1;
        self.pool.changed.notify_one();
    }
}
