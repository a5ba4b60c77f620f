//! Events: the nodes of the command graph, with their status, callbacks and times.
//!
//! Edges point forwards, from an event to those that wait for it. Each event counts its open
//! prerequisites, and whoever closes the last one passes it to [`super::schedule`].

use std::mem;
use std::ops::Range;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Condvar};
use std::time::Duration;

use opencl_sys::{
    CL_COMMAND_USER, CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_QUEUED, CL_RUNNING,
    CL_SUBMITTED, cl_command_type, cl_int,
};
use smallvec::SmallVec;

use super::callback::EventCallback;
use super::context::Context;
use super::handle::{Handle, Kind, Object};
use super::queue::Queue;
use super::schedule;
use super::work::Work;
use crate::error::{ErrorCode, Result, code, ensure};
use crate::lock::{Mutex, MutexGuard, rank};
use crate::os::{self, now};

pub type Events = SmallVec<[Arc<Event>; 2]>;

/// How long a waiting thread polls before it sleeps: about what being woken would cost.
const POLLING: Duration = Duration::from_micros(60);

pub struct Event {
    handle: Handle,
    kind: EventKind,
    /// Counts down from `CL_QUEUED`, and changes only under the lock of `state`.
    status: AtomicI32,
    state: Mutex<rank::Event, State>,
    ended: Condvar,
}

enum EventKind {
    User(Arc<Context>),
    /// `position` numbers the commands of a queue in the order in which they were enqueued.
    Command {
        queue: Arc<Queue>,
        position: u64,
        command_type: cl_command_type,
    },
}

#[derive(Default)]
struct State {
    /// Taken by the thread that runs the command.
    work: Option<Work>,
    open_prerequisites: usize,
    /// An event of the wait list has failed, so the work must not run.
    doomed: bool,
    dependents: SmallVec<[(Arc<Event>, Edge); 1]>,
    /// Each with the status that it waits for.
    callbacks: Vec<(cl_int, EventCallback)>,
    has_sleepers: bool,
    /// When each status was reached, indexed by the status.
    times: [u64; 4],
}

/// Why a command waits for an event.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    /// The queue's order. The command runs whether or not the event fails.
    Order,
    /// Its wait list. The command fails if the event does.
    WaitList,
}

impl Event {
    pub fn user(context: Arc<Context>) -> Arc<Self> {
        Self::new(EventKind::User(context), CL_SUBMITTED, State::default())
    }

    /// A command that is held back until one extra call of [`Self::close_prerequisite`].
    pub(super) fn command(
        queue: Arc<Queue>,
        position: u64,
        command_type: cl_command_type,
        work: Work,
    ) -> Arc<Self> {
        let times = [if queue.is_profiled() { now() } else { 0 }; 4];
        let state = State { work: Some(work), open_prerequisites: 1, times, ..State::default() };
        Self::new(EventKind::Command { queue, position, command_type }, CL_QUEUED, state)
    }

    fn new(kind: EventKind, status: cl_int, state: State) -> Arc<Self> {
        let (handle, ended) = Default::default();
        Arc::new(Self { handle, kind, status: status.into(), state: state.into(), ended })
    }

    pub fn context(&self) -> &Arc<Context> {
        match &self.kind {
            EventKind::User(context) => context,
            EventKind::Command { queue, .. } => &queue.context,
        }
    }

    /// The queue and the position in it, unless this is a user event.
    pub fn place(&self) -> Option<(&Arc<Queue>, u64)> {
        match &self.kind {
            EventKind::User(_) => None,
            EventKind::Command { queue, position, .. } => Some((queue, *position)),
        }
    }

    pub fn command_type(&self) -> cl_command_type {
        match self.kind {
            EventKind::User(_) => CL_COMMAND_USER,
            EventKind::Command { command_type, .. } => command_type,
        }
    }

    pub fn status(&self) -> cl_int {
        self.status.load(Ordering::Acquire)
    }

    pub fn has_ended(&self) -> bool {
        self.status() <= CL_COMPLETE
    }

    pub fn is_profiled(&self) -> bool {
        self.place().is_some_and(|(queue, _)| queue.is_profiled())
    }

    /// When the command reached `status`, in nanoseconds.
    pub fn time_of(&self, status: cl_int) -> u64 {
        self.state.lock().times[status as usize]
    }

    /// Has `callback` called once the event has reached `status` or failed.
    pub fn add_callback(self: &Arc<Self>, status: cl_int, callback: EventCallback) -> Result<()> {
        self.context().start_callback_thread()?;
        let mut state = self.state.lock();
        state.callbacks.push((status, callback));
        self.post_due_callbacks(&mut state);
        Ok(())
    }

    /// Ends a user event.
    pub fn set_user_status(self: &Arc<Self>, status: cl_int) -> Result<()> {
        let state = self.state.lock();
        ensure!(!self.has_ended(), CL_INVALID_OPERATION, "the status was set to {} before", self.status());
        self.end_locked(state, status).into_iter().for_each(schedule::delegate);
        Ok(())
    }

    /// Makes this command, which is still held back, wait for `earlier`.
    pub(super) fn depend_on(self: &Arc<Self>, earlier: &Event, edge: Edge) {
        let mut theirs = earlier.state.lock();
        let mut ours = self.state.lock();
        if earlier.has_ended() {
            ours.doomed |= edge.dooms(earlier.status());
        } else {
            ours.open_prerequisites += 1;
            theirs.dependents.push((self.clone(), edge));
        }
    }

    /// Returns whether that made the command ready.
    pub(super) fn close_prerequisite(self: &Arc<Self>, dooms: bool) -> bool {
        let mut state = self.state.lock();
        state.doomed |= dooms;
        state.open_prerequisites -= 1;
        let is_ready = state.open_prerequisites == 0;
        if is_ready {
            self.advance(&mut state, CL_SUBMITTED);
        }
        is_ready
    }

    /// Takes the work of a ready command, if nobody else has and if `accept` agrees.
    pub(super) fn claim(&self, accept: impl FnOnce(&Work) -> bool) -> Option<ClaimedWork> {
        let mut state = self.state.lock();
        let is_ready = state.open_prerequisites == 0;
        let work = state.work.take_if(|work| is_ready && accept(work))?;
        Some(ClaimedWork { work, doomed: state.doomed })
    }

    /// Whether the command may reach these addresses. One that is running counts as if it did.
    pub(super) fn may_reach(&self, addresses: &Range<usize>) -> bool {
        self.state.lock().work.as_ref().is_none_or(|work| work.may_reach(addresses))
    }

    pub(super) fn start(self: &Arc<Self>) {
        self.advance(&mut self.state.lock(), CL_RUNNING);
    }

    /// Returns the commands that this made ready.
    pub(super) fn end(self: &Arc<Self>, status: cl_int) -> Events {
        self.end_locked(self.state.lock(), status)
    }

    fn end_locked(self: &Arc<Self>, mut state: MutexGuard<rank::Event, State>, status: cl_int) -> Events {
        self.advance(&mut state, status);
        let (dependents, has_sleepers) = (mem::take(&mut state.dependents), state.has_sleepers);
        drop(state);
        if let Some((queue, position)) = self.place() {
            queue.retire(position);
        }
        let ready = close_edges(dependents, status).collect();
        if has_sleepers {
            self.ended.notify_all();
        }
        ready
    }

    fn advance(self: &Arc<Self>, state: &mut State, status: cl_int) {
        if status >= CL_COMPLETE && self.is_profiled() {
            state.times[status as usize] = now();
        }
        self.status.store(status, Ordering::Release);
        self.post_due_callbacks(state);
    }

    fn post_due_callbacks(self: &Arc<Self>, state: &mut State) {
        let status = self.status();
        for (awaited, callback) in state.callbacks.extract_if(.., |(awaited, _)| status <= *awaited) {
            let told = if status < CL_COMPLETE { status } else { awaited };
            let event = self.clone();
            self.context().post_callback(move || callback(event.handle.raw(), told));
        }
    }

    /// Waits for the end as long as that is cheaper than sleeping.
    pub(super) fn poll(&self) {
        os::spin_until(POLLING, || self.has_ended());
    }

    /// Blocks until another thread ends the event.
    pub(super) fn sleep(&self) {
        self.state.lock().wait_while(&self.ended, |state| {
            let must_wait = !self.has_ended();
            state.has_sleepers |= must_wait;
            must_wait
        });
    }
}

/// The right and the duty to end a command.
pub(super) struct ClaimedWork {
    pub work: Work,
    pub doomed: bool,
}

impl Edge {
    fn dooms(self, status: cl_int) -> bool {
        self == Self::WaitList && status < CL_COMPLETE
    }
}

/// Tells dependents of an event's last status, and yields those that became ready.
fn close_edges(
    dependents: impl IntoIterator<Item = (Arc<Event>, Edge)>,
    status: cl_int,
) -> impl Iterator<Item = Arc<Event>> {
    let close = move |(event, edge): (Arc<Event>, Edge)| {
        event.close_prerequisite(edge.dooms(status)).then_some(event)
    };
    dependents.into_iter().filter_map(close)
}

impl Drop for Event {
    /// Only a user event that was released unset still has dependents. They fail, as nothing can free them.
    fn drop(&mut self) {
        let dependents = mem::take(&mut self.state.get_mut().dependents);
        close_edges(dependents, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST).for_each(schedule::delegate);
    }
}

impl Object for Event {
    fn handle(&self) -> &Handle {
        &self.handle
    }

    fn context(&self) -> Option<&Context> {
        Some(self.context())
    }
}

impl Kind for Event {
    const NAME: &str = "event";
    const INVALID: ErrorCode = code!(CL_INVALID_EVENT);
}
