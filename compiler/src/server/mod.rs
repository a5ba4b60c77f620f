//! `ferrocl serve`: answers the driver's requests on the socket that is standard input.

mod deferred;

use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::parent_id;
use std::time::Duration;
use std::{io, mem, panic, thread};

use ferrocl_abi::code::Code;
use ferrocl_abi::facts::{Effort, Facts};
use ferrocl_ir::spmd;
use ferrocl_os::arch::CpuLevel;
use ferrocl_os::clock;
use ferrocl_os::daemon::{self, Side};
use ferrocl_protocol::message::{Failure, Kernel, Reply, Request};
use ferrocl_protocol::{handshake, wire};

use crate::cpu::Cpu;
use crate::fatal;
use crate::front;
use crate::limits;
use crate::pipeline::{self, Compilation};

/// After this long without a request the process gives its memory back. The driver starts another.
const IDLE_LIMIT: Duration = Duration::from_secs(30);

/// Greets and returns in the calling process, and serves in a detached child.
///
/// # Safety
/// The process has one thread, and nothing in it owns a descriptor.
pub unsafe fn serve() -> io::Result<()> {
    let host = parent_id();
    // SAFETY: the caller's promise.
    if let Side::Launcher { daemon } = unsafe { daemon::detach() }? {
        // The driver can watch this process until it knows the other.
        return handshake::greet(&mut socket()?, daemon);
    }
    // Without this watch the process ends after its request, and not in the middle.
    let _ = daemon::after_client(host, deferred::finish_and_exit);
    let mut socket = socket()?;
    socket.set_read_timeout(Some(IDLE_LIMIT))?;

    on_large_stack(|| {
        fatal::prepare();
        let mut is_first = true;
        while let Ok(request) = wire::receive(&mut socket) {
            let is_front_end = !matches!(request, Request::Generate(..) | Request::Defer(_));
            if mem::take(&mut is_first) && is_front_end && has_second_core() {
                // Without this thread the next request only takes longer.
                let _ = thread::Builder::new().spawn(warm_up);
            }
            if wire::send(&mut socket, &answer(request)).is_err() {
                break;
            }
        }
        // A driver that is still there starts another process.
        let _ = socket.shutdown(Shutdown::Both);
        deferred::finish_and_exit()
    })
}

fn has_second_core() -> bool {
    thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
}

fn socket() -> io::Result<UnixStream> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

/// The code generator builds its tables on first use. That can happen while the front end has the first request.
fn warm_up() -> Result<Code, Failure> {
    let kernel = r#"
        function f0 "warm_up" {
        b0:
            v0: ptr = argument.0
            v1: i64 = global_id.0
            v2: i64 = mul v1, i64 4
            v3: ptr = ptr_add v0, v2
            v4: f32 = load.global.align4 v3
            v5: f32 = fmul v4, f32 1.5
            store.global.align4 v3, v5
            return
        }"#;
    let (facts, cpu) =
        (Facts { compact: true, ..Facts::default() }, CpuLevel::of_host().unwrap_or(CpuLevel::LOWEST));
    let module = kernel.parse().expect("the kernel is well formed");
    pipeline::machine_code(&spmd::lower(module, &facts, Cpu::tuned_for_host(cpu).target()), cpu, facts.effort)
}

/// Runs `work` on a stack that is large enough for any request.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    thread::scope(|scope| {
        let worker =
            thread::Builder::new().stack_size(limits::stack_bytes() as usize).spawn_scoped(scope, work)?;
        Ok(worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}

pub fn answer(request: Request<'static>) -> Reply {
    let outcome = contain_panic(|| match request {
        Request::Build(source) => front::build(&source).map(Reply::Program),
        Request::Compile(source) => front::compile(&source).map(Reply::Program),
        Request::Link { inputs, options } => front::link(&inputs, &options).map(Reply::Program),
        Request::Generate(kernel, facts) => {
            let _worth_finishing = (facts.effort == Effort::Thorough)
                .then(|| (deferred::hold_open(), kernel.cache.as_ref().map(|cache| cache.claim(&facts))));
            generate(&kernel, &facts).map(Reply::Code)
        }
        Request::Defer(kernel) => {
            deferred::add(kernel);
            Ok(Reply::Noted)
        }
    });
    outcome.unwrap_or_else(Reply::Failure)
}

fn generate(Kernel { program, name, cpu, cache }: &Kernel, facts: &Facts) -> Result<Code, Failure> {
    let start = clock::thread_time();
    let code = Compilation { program, kernel: name, facts, cpu: Cpu::tuned_for_host(*cpu) }.code()?;
    let code = Code { compile_time: clock::thread_time() - start, ..code };
    cache.iter().for_each(|cache| cache.store_code(facts, &code));
    Ok(code)
}

fn contain_panic<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    ferrocl_os::panic::catch(work).unwrap_or_else(|text| Err(Failure::Internal(text)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn warming_up_reaches_machine_code() {
        assert!(!super::warm_up().unwrap().bytes.is_empty());
    }
}
