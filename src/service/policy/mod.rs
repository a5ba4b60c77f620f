//! What is worth compiling, and when. Callers supply all times, so tests can simulate them.

mod autotuner;
mod heat;
mod history;
mod job_queue;

pub use autotuner::{Autotuner, MAX_CANDIDATES, Sample, TuningResults};
pub use heat::{Advice, WARM};
pub use history::{History, MAX_VARIANTS, PHASE_LAUNCHES, lease, outlasts_tuning};
pub use job_queue::{JobQueue, NextJob, Priority};
