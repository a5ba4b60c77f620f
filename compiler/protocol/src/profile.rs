//! The records that the driver writes for `ferrocl profile`.

use ferrocl_abi::facts::Effort;
use serde::{Deserialize, Serialize};

/// A stretch of one thread's time. It is written when it starts and again when it ends, so that the journal
/// also tells what a process was doing when it died. The spans of a thread nest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Span {
    pub process: u32,
    pub thread: u32,
    /// The handle of a command's queue.
    pub queue: Option<u64>,
    pub activity: Activity,
    /// Nanoseconds of `CLOCK_MONOTONIC`, which all processes share.
    pub start: u64,
    pub end: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Activity {
    Launch {
        kernel: String,
        global_size: Vec<u64>,
        /// `None` if the application left it to the device.
        local_size: Option<Vec<u64>>,
    },
    /// A copy, or without a source a fill.
    Transfer { source: Option<Place>, target: Place, bytes: u64 },
    /// A command that calls a function of the application, or frees its shared memory.
    HostFunction,
    /// A command buffer, whose commands have spans of their own.
    Replay,
    Build {
        step: BuildStep,
        options: String,
        /// The kernels that it made. `None` if it has failed, or has yet to end.
        kernels: Option<Vec<String>>,
    },
    /// The compiler makes machine code that the cache did not have.
    Generation { kernel: String, effort: Effort },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Place {
    Host,
    Buffer,
    Image,
    /// An allocation of shared virtual memory or unified shared memory.
    Shared,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum BuildStep {
    Build,
    Compile,
    Link,
}
