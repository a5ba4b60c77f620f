//! Describes commands and builds for a profile.

use ferrocl_protocol::message::Failure;
use ferrocl_protocol::profile::{Activity, BuildStep, Place};

use super::handle::Object;
use super::memory::Form;
use super::queue::Queue;
use super::region::{Fill, Region, Transfer};
use super::work::Work;
use crate::compile::FrontEndOutput;
use crate::profile::{self, Timer};

#[inline]
pub fn command(work: &Work, queue: Option<&Queue>) -> Option<Box<Timer>> {
    let handle = |queue: &Queue| queue.handle().raw().addr() as u64;
    profile::time_command(|| Some((queue.map(handle), activity(work, queue)?)))
}

pub fn build(
    step: BuildStep,
    options: &[u8],
    run: impl FnOnce() -> Result<FrontEndOutput, Failure>,
) -> Result<FrontEndOutput, Failure> {
    let mut timer = profile::time(|| Activity::Build {
        step,
        options: String::from_utf8_lossy(options).into_owned(),
        kernels: None,
    });
    let built = run()?;
    if let Some(Activity::Build { kernels, .. }) = timer.as_deref_mut().map(Timer::activity) {
        *kernels = Some(built.binary.program().kernels.iter().map(|kernel| kernel.name.clone()).collect());
    }
    Ok(built)
}

#[cold]
fn activity(work: &Work, queue: Option<&Queue>) -> Option<Activity> {
    let transfer = |source: Option<&Region>, target: &Region| Activity::Transfer {
        source: source.map(|source| place(source, queue)),
        target: place(target, queue),
        bytes: target.shape().bytes() as u64,
    };
    Some(match work {
        Work::Nothing | Work::Hold(_) => return None,
        Work::Copy(Transfer { source, target }) => transfer(Some(source), target),
        Work::Fill(Fill { target, .. }) => transfer(None, target),
        Work::Launch { launch, .. } => {
            let range = launch.range();
            let used = |size: [u64; 3]| size[..range.work_dim as usize].to_vec();
            Activity::Launch {
                kernel: launch.name().to_owned(),
                global_size: used(range.global_size),
                local_size: range.local_size.map(used),
            }
        }
        Work::Native { .. } => Activity::HostFunction,
        Work::Replay(_) => Activity::Replay,
    })
}

fn place(region: &Region, queue: Option<&Queue>) -> Place {
    let is_shared = |queue: &Queue| queue.context.shared.around(region.pitched().start.addr()).is_some();
    match region.owner().map(|memory| &memory.form) {
        Some(Form::Buffer) => Place::Buffer,
        Some(Form::Image(_)) => Place::Image,
        None if queue.is_some_and(is_shared) => Place::Shared,
        None => Place::Host,
    }
}
