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
pub enum Urgency {
    /// Writes a record. The host may end at any moment.
    Record,
    /// Code for a launch that is in a queue.
    Awaited,
    /// Better code for a kernel that is running.
    Tuning,
    /// Code for a kernel that the application has named. It never starts the first compiler.
    Guess,
    /// Code for a kernel that has an argument, when nothing else goes on.
    Spare,
}

use Urgency::{Awaited, Guess, Record, Spare, Tuning};

const URGENCIES: [Urgency; 5] = [Record, Awaited, Tuning, Guess, Spare];

#[derive(Debug, PartialEq)]
pub enum Outlook {
    Ready(Urgency),
    Later(Instant),
    /// Until something else changes.
    Nothing,
}

pub struct Agenda<Job> {
    cores: usize,
    waiting: [VecDeque<Job>; URGENCIES.len()],
    running: [usize; URGENCIES.len()],
    credit: u32,
    has_compiler: bool,
    guesses_from: Instant,
    spares_from: Instant,
}

impl<Job> Agenda<Job> {
    pub fn new(cores: usize, now: Instant) -> Self {
        let (waiting, running) = Default::default();
        Self {
            cores,
            waiting,
            running,
            credit: CREDIT,
            has_compiler: false,
            guesses_from: now,
            spares_from: now,
        }
    }

    pub fn add(&mut self, urgency: Urgency, job: Job, now: Instant, is_wanted: impl Fn(&Job) -> bool) {
        let queue = &mut self.waiting[urgency as usize];
        // A job's turn may never come, while kernels come and go.
        if queue.len() == queue.capacity() {
            queue.retain(is_wanted);
        }
        match urgency {
            Guess if queue.is_empty() => self.guesses_from = self.guesses_from.max(now + GRACE),
            Spare if queue.is_empty() => self.spares_from = now + IDLE,
            _ => {}
        }
        queue.push_back(job);
    }

    pub fn note_running_kernel(&mut self, now: Instant) {
        (self.guesses_from, self.spares_from) = (now + IDLE, now + IDLE);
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

    pub fn outlook(&self, now: Instant) -> Outlook {
        let waiting = URGENCIES.into_iter().filter(|&urgency| !self.waiting[urgency as usize].is_empty());
        let starts = waiting.filter_map(|urgency| Some((self.start_of(urgency, now)?.max(now), urgency)));
        match starts.min_by_key(|&(start, _)| start) {
            Some((start, urgency)) if start == now => Outlook::Ready(urgency),
            Some((start, _)) => Outlook::Later(start),
            None => Outlook::Nothing,
        }
    }

    fn start_of(&self, urgency: Urgency, now: Instant) -> Option<Instant> {
        let running = |urgency: Urgency| self.running[urgency as usize];
        let compiles: usize = [Awaited, Tuning, Guess, Spare].map(running).iter().sum();
        match urgency {
            Record => (running(Record) == 0).then_some(now),
            Awaited => (running(Awaited) < self.cores).then_some(now),
            Tuning => (running(Tuning) < self.cores.div_ceil(CORES_PER_TUNER)).then_some(now),
            // One core stays with the host, or with the compile that it waits for.
            Guess => {
                let has_core = compiles + usize::from(running(Awaited) == 0) < self.cores;
                let has_compiler = self.has_compiler || running(Awaited) > 0;
                (has_core && has_compiler && self.credit > 0).then_some(self.guesses_from)
            }
            Spare => (compiles == 0).then_some(self.spares_from),
        }
    }

    /// Begins the job that the outlook has called ready.
    pub fn take(&mut self, urgency: Urgency) -> Job {
        self.begin(urgency);
        self.credit -= u32::from(urgency == Guess);
        self.waiting[urgency as usize].pop_front().expect("a job is ready")
    }

    pub fn begin(&mut self, urgency: Urgency) {
        self.running[urgency as usize] += 1;
    }

    pub fn end(&mut self, urgency: Urgency) {
        self.running[urgency as usize] -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Simulation {
        agenda: Agenda<u32>,
        now: Instant,
    }

    impl Simulation {
        fn new(cores: usize, jobs: &[(Urgency, u32)]) -> Self {
            let now = Instant::now();
            let mut agenda = Agenda::new(cores, now);
            for &(urgency, count) in jobs {
                (0..count).for_each(|job| agenda.add(urgency, job, now, |_| true));
            }
            Self { agenda, now }
        }

        /// Lets time pass, and begins all that may begin then.
        fn after(&mut self, time: Duration) -> Vec<Urgency> {
            self.now += time;
            let mut begun = Vec::new();
            while let Outlook::Ready(urgency) = self.agenda.outlook(self.now) {
                self.agenda.take(urgency);
                begun.push(urgency);
            }
            begun
        }

        /// How many jobs get done if each ends at once.
        fn drain(&mut self) -> usize {
            let round = || {
                let begun = self.after(IDLE);
                begun.iter().for_each(|&urgency| self.agenda.end(urgency));
                begun.len()
            };
            std::iter::repeat_with(round).take_while(|&count| count > 0).sum()
        }
    }

    #[test]
    fn awaited_code_takes_all_cores_and_tuning_a_few() {
        let mut simulation = Simulation::new(8, &[(Spare, 9), (Tuning, 9), (Awaited, 9), (Record, 2)]);
        assert_eq!(simulation.after(IDLE), [&[Record][..], &[Awaited; 8], &[Tuning; 2]].concat());
    }

    #[test]
    fn guesses_start_no_compiler_and_leave_the_host_a_core() {
        let mut simulation = Simulation::new(4, &[(Guess, 9)]);
        assert_eq!(simulation.agenda.outlook(simulation.now + IDLE), Outlook::Nothing);
        simulation.agenda.note_compiler();
        assert_eq!(simulation.agenda.outlook(simulation.now), Outlook::Later(simulation.now + GRACE));
        assert_eq!(simulation.after(GRACE), [Guess; 3]);
    }

    #[test]
    fn a_library_of_kernels_that_never_run_costs_few_guesses() {
        let mut simulation = Simulation::new(4, &[(Guess, 5000)]);
        simulation.agenda.note_compiler();
        assert_eq!(simulation.drain(), CREDIT as usize);
        simulation.agenda.reward_guess();
        assert_eq!(simulation.drain(), REWARD as usize);
    }

    #[test]
    fn guesses_take_no_core_from_a_kernel() {
        let mut simulation = Simulation::new(2, &[(Guess, 2), (Spare, 2)]);
        simulation.agenda.note_compiler();
        for _ in 0..10 {
            simulation.agenda.note_running_kernel(simulation.now);
            assert_eq!(simulation.after(IDLE / 2), []);
        }
        simulation.agenda.note_stall(simulation.now);
        simulation.agenda.begin(Awaited);
        assert_eq!(simulation.after(Duration::ZERO), [Guess]);
        [Awaited, Guess].into_iter().for_each(|urgency| simulation.agenda.end(urgency));
        assert_eq!(simulation.drain(), 3);
    }
}
