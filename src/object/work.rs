//! What a command does. Each value keeps alive all the memory objects that it touches.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::device::Device;
use super::memory::Memory;
use super::queue::Queue;
use super::region::{Fill, Region, Transfer};
use super::timing;
use crate::cpu::{self, LaunchError, transfer};
use crate::error::{Result, error};

/// Moving this many bytes takes about as long as waking a worker.
const BRIEF_BYTES: usize = 64 << 10;
/// A replay of more commands than this may be long, however brief each is.
const BRIEF_COMMANDS: usize = 128;

pub enum Work {
    /// A marker or a barrier.
    Nothing,
    /// A map, an unmap or a migration, none of which moves a byte.
    Hold(#[expect(dead_code, reason = "only kept alive")] Vec<Arc<Memory>>),
    Copy(Transfer),
    Fill(Fill),
    Launch {
        launch: cpu::Launch,
        /// It may reach memory that its arguments do not point to.
        is_indirect: bool,
        _arguments: SmallVec<[Arc<Memory>; 4]>,
    },
    /// A function of the application.
    Native {
        call: Box<dyn Fn() + Send + Sync>,
        _arguments: Vec<Arc<Memory>>,
    },
    /// The commands of a command buffer. Their order of recording satisfies all their sync points.
    Replay(Arc<[Arc<Work>]>),
}

impl Work {
    /// Whether the thread that enqueues the work should run it, because handing it over would take longer.
    pub fn is_brief(&self, device: &Device) -> bool {
        match self {
            Self::Nothing | Self::Hold(_) => true,
            Self::Copy(Transfer { target, .. }) | Self::Fill(Fill { target, .. }) => {
                target.shape().bytes() <= BRIEF_BYTES
            }
            Self::Launch { launch, .. } => self.suits_host_thread(device) && launch.is_brief(),
            Self::Replay(commands) => {
                commands.len() <= BRIEF_COMMANDS && commands.iter().all(|work| work.is_brief(device))
            }
            Self::Native { .. } => false,
        }
    }

    /// Whether a thread of the application may run the work. It may for every command that can block.
    pub fn suits_host_thread(&self, device: &Device) -> bool {
        match self {
            Self::Nothing | Self::Hold(_) | Self::Copy(_) | Self::Fill(_) => true,
            Self::Launch { .. } => device.workers.admit_host_threads(),
            Self::Replay(commands) => commands.iter().all(|work| work.suits_host_thread(device)),
            Self::Native { .. } => false,
        }
    }

    pub fn may_reach(&self, addresses: &Range<usize>) -> bool {
        let starts_there = |region: &Region| addresses.contains(&region.pitched().start.addr());
        match self {
            Self::Nothing | Self::Hold(_) => false,
            Self::Copy(Transfer { source, target }) => starts_there(source) || starts_there(target),
            Self::Fill(Fill { target, .. }) => starts_there(target),
            Self::Launch { launch, is_indirect, .. } => *is_indirect || launch.mentions(addresses),
            Self::Native { .. } => true,
            Self::Replay(commands) => commands.iter().any(|work| work.may_reach(addresses)),
        }
    }

    /// Gets ready for work that has to wait for other commands.
    pub fn anticipate(&self) {
        match self {
            Self::Launch { launch, .. } => launch.anticipate(),
            Self::Replay(commands) => commands.iter().for_each(|work| work.anticipate()),
            _ => {}
        }
    }

    /// Does the work, and calls `on_start` once nothing is left to compile.
    pub fn run(&self, device: &Device, queue: Option<&Queue>, on_start: &dyn Fn()) -> Result<()> {
        let workers = &device.workers;
        let failed = |cause: LaunchError| error!(CL_OUT_OF_RESOURCES, "{cause}");
        if let Self::Launch { launch, .. } = self {
            let prepared = launch.prepare(workers).map_err(failed)?;
            on_start();
            let _timer = timing::command(self, queue);
            // SAFETY: `self` holds the memory objects among the arguments. Memory that was given by its address is
            // the application's to keep until the command ends, as the specification demands.
            return unsafe { prepared.run(workers) }.map_err(failed);
        }
        on_start();
        let _timer = timing::command(self, queue);
        match self {
            Self::Nothing | Self::Hold(_) | Self::Launch { .. } => {}
            // SAFETY: a region holds its memory object, or rests on the promise that its `HostPointer` was made with.
            Self::Copy(Transfer { source, target }) => unsafe {
                transfer::copy(workers, target.pitched(), source.pitched(), target.shape().extent);
            },
            // SAFETY: as above.
            Self::Fill(Fill { target, pattern }) => unsafe {
                transfer::fill(workers, target.pitched(), pattern, target.shape().extent);
            },
            Self::Native { call, .. } => call(),
            Self::Replay(commands) => commands.iter().try_for_each(|work| work.run(device, queue, &|| {}))?,
        }
        Ok(())
    }
}
