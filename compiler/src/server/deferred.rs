//! What the compiler still does when its host has gone: code for the host's next run, at idle priority.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::time::Duration;
use std::{mem, thread};

use ferrocl_abi::code::Code;
use ferrocl_abi::facts::Facts;
use ferrocl_os::{daemon, lock};
use ferrocl_protocol::cache::DeferredCompile;
use ferrocl_protocol::message::Kernel;

use super::{contain_panic, generate, on_large_stack};

/// The process outlives its host by at most this.
const GRACE: Duration = Duration::from_millis(1500);
/// More could not be compiled in that time.
const MAX_KERNELS: usize = 128;
const MAX_BITCODE_BYTES: usize = 256 << 20;
const MAX_THREADS: usize = 4;

static KERNELS: Mutex<VecDeque<Kernel>> = Mutex::new(VecDeque::new());
static REQUEST: Mutex<()> = Mutex::new(());

pub fn add(kernel: Kernel<'static>) {
    let mut kernels = lock(&KERNELS);
    kernels.push_front(kernel);
    let mut bytes = 0;
    kernels.truncate(MAX_KERNELS);
    kernels.retain(|kernel| {
        bytes += kernel.program.bitcode.len();
        bytes <= MAX_BITCODE_BYTES
    });
}

/// Until this is dropped, the process does not end before its grace is over.
pub fn hold_open() -> MutexGuard<'static, ()> {
    lock(&REQUEST)
}

pub fn finish_and_exit() -> ! {
    // Whoever comes second waits here.
    let mut kernels = lock(&KERNELS);
    let (kernels, (is_done, done)) = (mem::take(&mut *kernels), mpsc::channel::<()>());
    let timekeeper = ferrocl_os::thread::id();
    let settle = move || {
        ferrocl_os::thread::make_all_idle_but(timekeeper);
        compile_deferred(kernels);
        drop((hold_open(), is_done));
    };
    if thread::Builder::new().spawn(settle).is_ok() {
        let _ = done.recv_timeout(GRACE);
    }
    daemon::exit_at_once()
}

/// The hottest come first, and challengers last.
fn compile_deferred(kernels: VecDeque<Kernel<'static>>) {
    let mut deferred = Vec::new();
    for kernel in kernels.into_iter().map(Arc::new) {
        let record = kernel.cache.as_ref().and_then(|cache| cache.record::<()>());
        deferred.extend(
            record.into_iter().flat_map(|it| it.deferred).map(|compile| (Arc::clone(&kernel), compile)),
        );
    }
    deferred.sort_by_key(|(_, compile)| Reverse(compile.heat));
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let threads = if deferred.is_empty() { 0 } else { threads };
    let deferred = Mutex::new(VecDeque::from(deferred));
    let next = || lock(&deferred).pop_front();
    let work = || {
        while let Some((kernel, DeferredCompile { facts, heat, with_challengers })) = next() {
            let challengers = code_for(&kernel, &facts)
                .filter(|_| with_challengers)
                .into_iter()
                .flat_map(|it| it.challengers);
            let compile = |bias| DeferredCompile {
                facts: Facts { bias, ..facts.clone() },
                heat,
                with_challengers: false,
            };
            lock(&deferred).extend(challengers.map(|bias| (Arc::clone(&kernel), compile(bias))));
        }
    };
    thread::scope(|scope| {
        for _ in 0..threads {
            // Fewer threads get less done.
            let _ = thread::Builder::new().spawn_scoped(scope, || on_large_stack(work));
        }
    });
}

/// Gives nothing if the compiler of an earlier run is at it.
fn code_for(kernel: &Kernel, facts: &Facts) -> Option<Code> {
    let cache = kernel.cache.as_ref()?;
    let _claim = cache.claim(facts)?;
    cache.code(facts).or_else(|| contain_panic(|| generate(kernel, facts)).ok())
}
