//! Keeps the threads of one job on different CPUs.
//!
//! While any other thread runs, even at idle priority, Linux may wake a worker on the CPU of its waker, and leave the two
//! there for tens of milliseconds.

use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use crate::os::thread::{confine_to, current_cpu};

/// A bit for each CPU that a thread of the job has taken.
pub struct TakenCpus(SmallVec<[AtomicU64; 2]>);

impl TakenCpus {
    /// The caller keeps its CPU.
    pub fn new(cpus: &[usize]) -> Self {
        let taken =
            Self((0..=cpus.iter().max().map_or(0, |last| last / 64)).map(|_| AtomicU64::new(0)).collect());
        taken.try_to_take(current_cpu());
        taken
    }

    /// Moves a worker that may run on `cpus` to a free one, unless it is on one.
    pub fn take(&self, cpus: &[usize]) {
        if !self.try_to_take(current_cpu())
            && let Some(&free) = cpus.iter().find(|&&cpu| self.try_to_take(cpu))
        {
            confine_to(&[free]);
            confine_to(cpus);
        }
    }

    fn try_to_take(&self, cpu: usize) -> bool {
        let bit = 1 << (cpu % 64);
        self.0.get(cpu / 64).is_none_or(|word| word.fetch_or(bit, Ordering::Relaxed) & bit == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::thread::allowed_cpus;

    #[test]
    fn each_cpu_is_taken_once_and_nobody_stays_confined() {
        let cpus = allowed_cpus();
        let taken = TakenCpus::new(&cpus);
        (1..cpus.len()).for_each(|_| taken.take(&cpus));
        assert!(cpus.iter().all(|&cpu| !taken.try_to_take(cpu)));
        assert_eq!(allowed_cpus(), cpus);
    }
}
