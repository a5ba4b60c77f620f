//! Which thread runs a ready command.
//!
//! Waking a worker costs more than many commands do. So a brief command runs in the call that enqueues
//! it, a thread that waits runs what it waits for, and whoever ends a command goes on with the next.
//! Every other ready command is offered to the workers. The first thread to claim a command runs it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use opencl_sys::{CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};

use super::contain_panic;
use super::event::{ClaimedWork, Event, Events};
use super::handle::Object;
use super::queue::Queue;
use super::work::Work;
use crate::error::{Result, bail};

/// The longest that an enqueue spends on earlier commands.
const CATCHING_UP: Duration = Duration::from_millis(1);

/// Starts a command that was ready as soon as it was enqueued.
pub(super) fn start(event: &Arc<Event>) {
    match event.claim(|work| work.is_brief(&place(event).0.device)) {
        Some(claim) => execute(event, claim).into_iter().for_each(delegate),
        None => delegate(event.clone()),
    }
}

/// Offers a ready command to the workers of its device.
pub(super) fn delegate(event: Arc<Event>) {
    let device = place(&event).0.device.clone();
    device.clone().workers.spawn(move || {
        run_chain(event, |next, _| Arc::ptr_eq(&place(next).0.device, &device));
    });
}

/// Returns once all have ended, and fails if any has.
pub fn wait_for_all(events: &[Arc<Event>]) -> Result<()> {
    events.iter().for_each(wait);
    if let Some(failed) = events.iter().find(|event| event.status() != CL_COMPLETE) {
        let (handle, status) = (failed.handle().raw(), failed.status());
        bail!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event {handle:?} ended with status {status}");
    }
    Ok(())
}

/// Returns once `target` has ended.
pub(super) fn wait(target: &Arc<Event>) {
    if !target.has_ended() {
        hasten(target, || true);
        target.sleep();
    }
}

/// Helps with the brief commands up to `target`, for a moment.
pub(super) fn catch_up(target: &Arc<Event>) {
    let start = Instant::now();
    hasten(target, || start.elapsed() < CATCHING_UP);
}

/// Runs what it can of the commands that `target` needs, and gives other threads a moment for the rest.
fn hasten(target: &Arc<Event>, has_time: impl Fn() -> bool) {
    if let Some((queue, position)) = target.place() {
        // A command that the target does not need might keep this thread for any length of time.
        let is_ours = |event: &Event, work: &Work| {
            let (its_queue, its_position) = place(event);
            let is_needed = its_position == position || (queue.is_in_order() && its_position < position);
            Arc::ptr_eq(its_queue, queue) && is_needed && work.suits_host_thread(&queue.device) && has_time()
        };
        queue
            .oldest_pending()
            .into_iter()
            .chain([target.clone()])
            .for_each(|first| run_chain(first, is_ours));
    }
    target.poll();
}

/// Runs `first` if it is free, and then one of the commands that each makes ready, while `accept` agrees.
fn run_chain(first: Arc<Event>, accept: impl Fn(&Event, &Work) -> bool) {
    let claim = |event: &Arc<Event>| Some((event.claim(|work| accept(event, work))?, event.clone()));
    let mut next = claim(&first);
    drop(first);
    while let Some((claimed, event)) = next.take() {
        for ready in execute(&event, claimed) {
            match next.is_none().then(|| claim(&ready)).flatten() {
                Some(claimed) => next = Some(claimed),
                None => delegate(ready),
            }
        }
    }
}

/// Ends a command. Returns the commands that this made ready.
fn execute(event: &Arc<Event>, claim: ClaimedWork) -> Events {
    if claim.doomed {
        drop(claim);
        return event.end(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    }
    let (queue, _) = place(event);
    let result = contain_panic(|| claim.work.run(&queue.device, Some(queue), &|| event.start()));
    // Whoever sees the command end may expect its memory objects to go with their last release.
    drop(claim);
    match result {
        Ok(()) => event.end(CL_COMPLETE),
        Err(error) => {
            let status = error.code.value;
            queue.context.report(&format!("a command failed: {error}"));
            queue.record_failure(error);
            event.end(status)
        }
    }
}

fn place(event: &Event) -> (&Arc<Queue>, u64) {
    event.place().expect("only commands are scheduled")
}
