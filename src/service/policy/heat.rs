//! The time that a kernel has spent without some better code. It predicts as much again.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The time after which a kernel is worth a look into the disk cache.
pub const WARM: Duration = Duration::from_micros(250);

#[derive(Debug, PartialEq)]
pub enum Advice<T> {
    /// Take this code if the disk cache has it.
    Look(T),
    Compile(T),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Heat {
    /// In all runs.
    pub total: Duration,
    #[serde(skip)]
    own: Duration,
    #[serde(skip)]
    next_look: Duration,
}

impl Heat {
    pub fn add<T>(&mut self, time: Duration, price: Duration, code: impl FnOnce() -> T) -> Option<Advice<T>> {
        self.add_quietly(time);
        if self.own < WARM {
            None
        } else if self.own >= price {
            Some(Advice::Compile(code()))
        } else if self.own >= self.next_look {
            // Another process may be making the code.
            self.next_look = self.own.saturating_mul(2);
            Some(Advice::Look(code()))
        } else {
            None
        }
    }

    pub fn add_quietly(&mut self, time: Duration) {
        (self.own, self.total) = (self.own.saturating_add(time), self.total.saturating_add(time));
    }

    pub fn of_earlier_runs(&self) -> Duration {
        self.total.saturating_sub(self.own)
    }

    pub fn is_from_this_run(&self) -> bool {
        !self.own.is_zero()
    }

    pub fn look_again(&mut self) {
        self.next_look = Duration::ZERO;
    }
}
