//! Which job of the compile service may have a core, and when.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// A guess waits this long, because a launch often follows at once and knows better.
const GRACE: Duration = Duration::from_millis(1);
/// The device counts as idle once no kernel has run for this long.
const IDLE: Duration = Duration::from_millis(20);
/// The guesses that may be made before any kernel has been launched.
const CREDIT: u32 = 8;
/// Each kernel that is launched pays for its own guess and one more.
const REWARD: u32 = 2;
/// Tuning takes its cores from kernels, so it gets one in this many.
const CORES_PER_TUNER: usize = 4;

/// The most urgent is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// Writes a record. The host may end at any moment.
    Record,
    /// Code for a launch that is in a queue.
    Awaited,
    /// Better code for a kernel that is running.
    Tuning,
    /// Code for a kernel that the application has named. It never starts the first compiler.
    Guess,
    /// Code for a kernel that has an argument, when nothing else goes on.
    Idle,
}

use Priority::{Awaited, Guess, Idle, Record, Tuning};

const PRIORITIES: [Priority; 5] = [Record, Awaited, Tuning, Guess, Idle];

#[derive(Debug, PartialEq)]
pub enum NextJob {
    Ready(Priority),
    Later(Instant),
    /// Until something else changes.
    Nothing,
}

pub struct JobQueue<Job> {
    cores: usize,
    waiting: [VecDeque<Job>; PRIORITIES.len()],
    running: [usize; PRIORITIES.len()],
    credit: u32,
    has_compiler: bool,
    guesses_from: Instant,
    idle_jobs_from: Instant,
}

impl<Job> JobQueue<Job> {
    pub fn new(cores: usize, now: Instant) -> Self {
        let (waiting, running) = Default::default();
        Self {
            cores,
            waiting,
            running,
            credit: CREDIT,
            has_compiler: false,
            guesses_from: now,
            idle_jobs_from: now,
        }
    }

    pub fn add(&mut self, priority: Priority, job: Job, now: Instant, is_wanted: impl Fn(&Job) -> bool) {
        let queue = &mut self.waiting[priority as usize];
        // A job's turn may never come, while kernels come and go.
        if queue.len() == queue.capacity() {
            queue.retain(is_wanted);
        }
        match priority {
            Guess if queue.is_empty() => self.guesses_from = self.guesses_from.max(now + GRACE),
            Idle if queue.is_empty() => self.idle_jobs_from = now + IDLE,
            _ => {}
        }
        queue.push_back(job);
    }

    pub fn note_running_kernel(&mut self, now: Instant) {
        (self.guesses_from, self.idle_jobs_from) = (now + IDLE, now + IDLE);
    }

    /// A launch is waiting for its code.
    pub fn note_stall(&mut self, now: Instant) {
        self.guesses_from = now;
    }

    pub fn note_compiler(&mut self) {
        self.has_compiler = true;
    }

    pub fn reward_guess(&mut self) {
        self.credit = self.credit.saturating_add(REWARD);
    }

    pub fn next_job(&self, now: Instant) -> NextJob {
        let waiting = PRIORITIES.into_iter().filter(|&priority| !self.waiting[priority as usize].is_empty());
        let starts = waiting.filter_map(|priority| Some((self.start_of(priority, now)?.max(now), priority)));
        match starts.min_by_key(|&(start, _)| start) {
            Some((start, priority)) if start == now => NextJob::Ready(priority),
            Some((start, _)) => NextJob::Later(start),
            None => NextJob::Nothing,
        }
    }

    fn start_of(&self, priority: Priority, now: Instant) -> Option<Instant> {
        let running = |priority: Priority| self.running[priority as usize];
        let compiles: usize = [Awaited, Tuning, Guess, Idle].map(running).iter().sum();
        match priority {
            Record => (running(Record) == 0).then_some(now),
            Awaited => (running(Awaited) < self.cores).then_some(now),
            Tuning => (running(Tuning) < self.cores.div_ceil(CORES_PER_TUNER)).then_some(now),
            // One core stays with the host, or with the compile that it waits for.
            Guess => {
                let has_core = compiles + usize::from(running(Awaited) == 0) < self.cores;
                let has_compiler = self.has_compiler || running(Awaited) > 0;
                (has_core && has_compiler && self.credit > 0).then_some(self.guesses_from)
            }
            Idle => (compiles == 0).then_some(self.idle_jobs_from),
        }
    }

    /// Begins the job that [`Self::next_job`] has called ready.
    pub fn take(&mut self, priority: Priority) -> Job {
        self.begin(priority);
        self.credit -= u32::from(priority == Guess);
        self.waiting[priority as usize].pop_front().expect("a job is ready")
    }

    pub fn begin(&mut self, priority: Priority) {
        self.running[priority as usize] += 1;
    }

    pub fn end(&mut self, priority: Priority) {
        self.running[priority as usize] -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Simulation {
        queue: JobQueue<u32>,
        now: Instant,
    }

    impl Simulation {
        fn new(cores: usize, jobs: &[(Priority, u32)]) -> Self {
            let now = Instant::now();
            let mut queue = JobQueue::new(cores, now);
            for &(priority, count) in jobs {
                (0..count).for_each(|job| queue.add(priority, job, now, |_| true));
            }
            Self { queue, now }
        }

        /// Lets time pass, and begins all that may begin then.
        fn after(&mut self, time: Duration) -> Vec<Priority> {
            self.now += time;
            let mut begun = Vec::new();
            while let NextJob::Ready(priority) = self.queue.next_job(self.now) {
                self.queue.take(priority);
                begun.push(priority);
            }
            begun
        }

        /// How many jobs get done if each ends at once.
        fn drain(&mut self) -> usize {
            let round = || {
                let begun = self.after(IDLE);
                begun.iter().for_each(|&priority| self.queue.end(priority));
                begun.len()
            };
            std::iter::repeat_with(round).take_while(|&count| count > 0).sum()
        }
    }

    #[test]
    fn awaited_code_takes_all_cores_and_tuning_a_few() {
        let mut simulation = Simulation::new(8, &[(Idle, 9), (Tuning, 9), (Awaited, 9), (Record, 2)]);
        assert_eq!(simulation.after(IDLE), [&[Record][..], &[Awaited; 8], &[Tuning; 2]].concat());
    }

    #[test]
    fn guesses_start_no_compiler_and_leave_the_host_a_core() {
        let mut simulation = Simulation::new(4, &[(Guess, 9)]);
        assert_eq!(simulation.queue.next_job(simulation.now + IDLE), NextJob::Nothing);
        simulation.queue.note_compiler();
        assert_eq!(simulation.queue.next_job(simulation.now), NextJob::Later(simulation.now + GRACE));
        assert_eq!(simulation.after(GRACE), [Guess; 3]);
    }

    #[test]
    fn a_library_of_kernels_that_never_run_costs_few_guesses() {
        let mut simulation = Simulation::new(4, &[(Guess, 5000)]);
        simulation.queue.note_compiler();
        assert_eq!(simulation.drain(), CREDIT as usize);
        simulation.queue.reward_guess();
        assert_eq!(simulation.drain(), REWARD as usize);
    }

    #[test]
    fn guesses_take_no_core_from_a_kernel() {
        let mut simulation = Simulation::new(2, &[(Guess, 2), (Idle, 2)]);
        simulation.queue.note_compiler();
        for _ in 0..10 {
            simulation.queue.note_running_kernel(simulation.now);
            assert_eq!(simulation.after(IDLE / 2), []);
        }
        simulation.queue.note_stall(simulation.now);
        simulation.queue.begin(Awaited);
        assert_eq!(simulation.after(Duration::ZERO), [Guess]);
        [Awaited, Guess].into_iter().for_each(|priority| simulation.queue.end(priority));
        assert_eq!(simulation.drain(), 3);
    }
}
