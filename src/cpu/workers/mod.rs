//! The threads of a device or sub-device: a private rayon pool that starts with its first task.
//!
//! Tasks wait in a queue of ours, which rayon's threads serve. That lets a thread linger after a task, so
//! that the next one starts without a wake-up.

mod placement;
mod share;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use super::memory::Arena;
use super::topology;
use crate::lock::{Mutex, rank};
use crate::os::machine::{self, Domain};
use crate::os::{self, PerProcess};

/// How long a thread polls before it sleeps: a few times the cost of waking it.
const LINGER: Duration = Duration::from_micros(150);

type Task = Box<dyn FnOnce() + Send>;

pub struct Workers {
    units: Vec<usize>,
    /// The threads stay on `units`, and no other thread does their work.
    confined: bool,
    pool: PerProcess<Pool>,
}

impl Workers {
    /// The workers of the root device.
    pub fn all() -> &'static Arc<Self> {
        static ALL: LazyLock<Arc<Workers>> = LazyLock::new(|| {
            let units = topology::cpus().iter().copied().cycle().take(topology::compute_units());
            Workers::new(units.collect(), false)
        });
        &ALL
    }

    fn new(units: Vec<usize>, confined: bool) -> Arc<Self> {
        Arc::new(Self { units, confined, pool: PerProcess::new() })
    }

    /// The number of compute units.
    pub fn count(&self) -> usize {
        self.units.len()
    }

    /// The compute unit that the calling thread runs on. A CPU that is none stands in for one.
    pub(super) fn current_unit(&self) -> usize {
        let cpu = os::thread::current_cpu();
        self.units.iter().position(|&unit| unit == cpu).unwrap_or(cpu % self.count())
    }

    /// Those that the threads may run on.
    fn cpus(&self) -> &[usize] {
        if self.confined { &self.units } else { topology::cpus() }
    }

    /// Workers that stay on these CPUs, of which there is at least one.
    pub fn confined_to(units: Vec<usize>) -> Arc<Self> {
        Self::new(units, true)
    }

    /// The CPU that each compute unit stands for.
    pub fn units(&self) -> &[usize] {
        &self.units
    }

    /// The units of each instance of `domain`. Empty if the machine has no such thing.
    pub fn units_by(&self, domain: Domain) -> Vec<Vec<usize>> {
        let mut parts: Vec<(String, Vec<usize>)> = Vec::new();
        for &cpu in &self.units {
            let Some(instance) = machine::instance(cpu, domain) else { return Vec::new() };
            match parts.iter_mut().find(|(name, _)| *name == instance) {
                Some((_, units)) => units.push(cpu),
                None => parts.push((instance, vec![cpu])),
            }
        }
        parts.into_iter().map(|(_, units)| units).collect()
    }

    /// Whether a thread of the host may run this device's kernels. A sub-device keeps them on its own CPUs.
    pub fn admit_host_threads(&self) -> bool {
        !self.confined
    }

    /// Runs `task` on a worker, or on the caller if the system has no threads to give.
    pub fn spawn(&self, task: impl FnOnce() + Send + 'static) {
        let (queue, count) = (&self.pool.get().queue, self.count());
        if queue.push(Box::new(task), count) {
            let queue = Arc::clone(queue);
            match self.threads() {
                Some(threads) => threads.spawn(move || queue.serve(count)),
                // Tasks that spawn tasks go through the queue too, which bounds the recursion.
                None => queue.serve(1),
            }
        }
    }

    /// A failure is not remembered: the system may have threads again later.
    fn threads(&self) -> Option<&rayon::ThreadPool> {
        let Pool { threads, starting, .. } = self.pool.get();
        threads.get().or_else(|| {
            let _starting = starting.lock();
            threads.get().or_else(|| self.start().map(|started| threads.get_or_init(|| started)))
        })
    }

    fn start(&self) -> Option<rayon::ThreadPool> {
        let spawn = |thread: rayon::ThreadBuilder| {
            let cpus = self.cpus().to_vec();
            os::thread::spawn("ferrocl-worker", move || {
                os::thread::confine_to(&cpus);
                // The first use of a thread-local needs memory, which there may not be at the first launch.
                drop(Arena::new());
                thread.run();
            })
        };
        rayon::ThreadPoolBuilder::new().num_threads(self.count()).spawn_handler(spawn).build().ok()
    }
}

#[derive(Default)]
struct Pool {
    threads: OnceLock<rayon::ThreadPool>,
    starting: Mutex<rank::WorkerStart, ()>,
    queue: Arc<TaskQueue>,
}

#[derive(Default)]
struct TaskQueue {
    state: Mutex<rank::WorkerTasks, TaskQueueState>,
    /// The number of tasks, for threads that poll without the lock.
    waiting: AtomicUsize,
}

#[derive(Default)]
struct TaskQueueState {
    tasks: VecDeque<Task>,
    /// Threads inside [`TaskQueue::serve`], or on their way there.
    serving: usize,
    lingering: usize,
}

impl TaskQueue {
    /// Returns whether the caller has to send another thread to serve the queue.
    fn push(&self, task: Task, threads: usize) -> bool {
        let mut state = self.state.lock();
        state.tasks.push_back(task);
        self.waiting.store(state.tasks.len(), Ordering::Relaxed);
        let wake = state.tasks.len() > state.lingering && state.serving < threads;
        state.serving += usize::from(wake);
        wake
    }

    fn serve(&self, threads: usize) {
        while let Some(task) = self.next(threads) {
            // The panic hook has reported it, and unwinding into rayon would abort the host.
            let _ = os::panic::catch(task);
        }
    }

    fn next(&self, threads: usize) -> Option<Task> {
        let mut state = self.state.lock();
        // One core is left for the host, which has to enqueue the next command.
        if state.tasks.is_empty() && state.lingering + 1 < threads {
            state.lingering += 1;
            drop(state);
            os::spin_until(LINGER, || self.waiting.load(Ordering::Relaxed) > 0);
            state = self.state.lock();
            state.lingering -= 1;
        }
        let task = state.tasks.pop_front();
        self.waiting.store(state.tasks.len(), Ordering::Relaxed);
        state.serving -= usize::from(task.is_none());
        task
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_subset_runs_every_job_on_its_own_cpus() {
        let all = Workers::all();
        let last = Workers::confined_to(all.units[all.count() - 1..].to_vec());
        let (sender, receiver) = mpsc::channel();
        for _ in 0..100 {
            let sender = sender.clone();
            last.spawn(move || sender.send(os::thread::allowed_cpus()).unwrap());
        }
        drop(sender);
        assert_eq!(receiver.iter().collect::<Vec<_>>(), vec![last.units.clone(); 100]);
    }
}
