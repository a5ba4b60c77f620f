//! Command queues, which turn their order into edges of the command graph. A queue has no thread.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use opencl_sys::{
    CL_COMMAND_BARRIER, CL_COMMAND_MARKER, CL_COMPLETE, CL_QUEUE_ON_DEVICE, CL_QUEUE_ON_DEVICE_DEFAULT,
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE, cl_command_queue_properties,
    cl_command_type, cl_queue_properties,
};

use super::context::{Context, QueueKey};
use super::device::Device;
use super::event::{Edge, Event, Events};
use super::handle::{Handle, Kind, Object};
use super::schedule;
use super::work::Work;
use crate::error::{Error, ErrorCode, Result, code, ensure};
use crate::lock::{Mutex, rank};
use crate::os::PerProcess;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub struct QueueFlags: cl_command_queue_properties {
        const OUT_OF_ORDER = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        const PROFILING = CL_QUEUE_PROFILING_ENABLE;
        const ON_DEVICE = CL_QUEUE_ON_DEVICE;
        const ON_DEVICE_DEFAULT = CL_QUEUE_ON_DEVICE_DEFAULT;
    }
}

impl QueueFlags {
    pub const SUPPORTED: Self = Self::OUT_OF_ORDER.union(Self::PROFILING);
}

pub struct Queue {
    handle: Handle,
    pub context: Arc<Context>,
    /// Among the queues of its context.
    key: QueueKey,
    pub device: Arc<Device>,
    pub flags: QueueFlags,
    /// As the application gave them.
    pub properties: Vec<cl_queue_properties>,
    order: Mutex<rank::Queue, Order>,
    /// Whether the queue was idle when this process first saw it.
    is_usable: PerProcess<OnceLock<bool>>,
}

#[derive(Default)]
struct Order {
    /// The commands that have not ended, by position.
    pending: BTreeMap<u64, Arc<Event>>,
    next_position: u64,
    /// The last command that waits for all before it.
    last_join: u64,
    /// The last command that all after it wait for.
    last_barrier: Option<u64>,
    /// The commands from here on are brief, and wait for nothing outside the queue.
    light_from: u64,
    /// Why a command failed. The next blocking call returns it, as the application may hold no event.
    failure: Option<Error>,
}

pub struct Command {
    pub command_type: cl_command_type,
    pub work: Work,
    pub wait_list: Events,
    pub blocking: bool,
    pub wants_event: bool,
}

impl Queue {
    pub fn new(
        context: Arc<Context>,
        device: Arc<Device>,
        flags: QueueFlags,
        properties: Vec<cl_queue_properties>,
    ) -> Arc<Self> {
        let (handle, order) = Default::default();
        Arc::new_cyclic(|queue| {
            let key = context.add_queue(queue.clone());
            Self { handle, context, key, device, flags, properties, order, is_usable: PerProcess::new() }
        })
    }

    pub fn is_profiled(&self) -> bool {
        self.flags.contains(QueueFlags::PROFILING)
    }

    pub fn is_in_order(&self) -> bool {
        !self.flags.contains(QueueFlags::OUT_OF_ORDER)
    }

    /// Fails in a child that was forked while the queue had work, which the parent's threads took with them.
    pub fn check_usable(&self) -> Result<()> {
        let is_idle = || {
            self.order.try_lock().is_some_and(|mut order| {
                order.pending.retain(|_, event| !event.has_ended());
                order.pending.is_empty()
            })
        };
        let is_usable = *self.is_usable.get().get_or_init(is_idle);
        ensure!(is_usable, CL_OUT_OF_RESOURCES, "the queue had commands in flight when the process forked");
        Ok(())
    }

    /// Returns the command's event if it is wanted. Commands need no flush to start.
    pub fn enqueue(self: &Arc<Self>, command: Command) -> Result<Option<Arc<Event>>> {
        let Command { command_type, work, wait_list, blocking, wants_event } = command;
        self.check_usable()?;
        let is_light =
            wait_list.iter().all(|event| event.status() == CL_COMPLETE) && work.is_brief(&self.device);
        let mut order = self.order.lock();
        if is_light && let Some(last) = order.light_backlog().filter(|_| self.is_in_order()).cloned() {
            // Passing brief commands to another core costs more than running them, and such a backlog
            // would never empty by itself. Sleeping could last for ever: this call may come from a callback
            // that one of those commands is making.
            drop(order);
            schedule::catch_up(&last);
            order = self.order.lock();
        }
        if is_light && order.pending.is_empty() && !wants_event && order.failure.is_none() {
            // Nobody can observe this command, so it needs no event. The lock keeps later ones behind it.
            return work.run(&self.device, Some(self), &|| {}).map(|()| None);
        }

        if !is_light {
            order.light_from = order.next_position + 1;
            if !(order.pending.is_empty() && wait_list.is_empty()) {
                work.anticipate();
            }
        }
        let event = Event::command(self.clone(), order.next_position, command_type, work);
        order.append(&event, self.is_in_order(), wait_list.is_empty());
        drop(order);
        wait_list.iter().for_each(|earlier| event.depend_on(earlier, Edge::WaitList));
        if event.close_prerequisite(false) && !blocking {
            schedule::start(&event);
        }
        if blocking {
            schedule::wait(&event);
            self.take_failure()?;
            ensure!(
                event.status() == CL_COMPLETE,
                CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                "an event of the wait list has failed"
            );
        }
        Ok(wants_event.then_some(event))
    }

    /// Waits for every command that has been enqueued so far.
    pub fn finish(&self) -> Result<()> {
        self.check_usable()?;
        let mut end = u64::MAX;
        loop {
            let mut order = self.order.lock();
            let Some((&position, last)) = order.pending.range(..end).next_back() else {
                return order.failure.take().map_or(Ok(()), Err);
            };
            let last = last.clone();
            drop(order);
            schedule::wait(&last);
            end = position;
        }
    }

    /// Waits for those of the commands so far that may reach these addresses.
    pub(super) fn finish_with(&self, addresses: &Range<usize>) {
        if self.check_usable().is_err() {
            return;
        }
        let pending: Vec<_> = self.order.lock().pending.values().cloned().collect();
        pending.iter().filter(|event| event.may_reach(addresses)).for_each(schedule::wait);
    }

    pub(super) fn oldest_pending(&self) -> Option<Arc<Event>> {
        self.order.lock().pending.values().next().cloned()
    }

    pub(super) fn retire(&self, position: u64) {
        self.order.lock().pending.remove(&position);
    }

    pub(super) fn record_failure(&self, error: Error) {
        self.order.lock().failure.get_or_insert(error);
    }

    fn take_failure(&self) -> Result<()> {
        self.order.lock().failure.take().map_or(Ok(()), Err)
    }
}

impl Order {
    /// The last pending command, if all of them are light.
    fn light_backlog(&self) -> Option<&Arc<Event>> {
        let (&oldest, _) = self.pending.first_key_value()?;
        self.pending.values().next_back().filter(|_| oldest >= self.light_from)
    }

    /// Gives `event` the next position, behind the commands that it must follow.
    fn append(&mut self, event: &Arc<Event>, in_order: bool, has_no_wait_list: bool) {
        let position = self.next_position;
        let command_type = event.command_type();
        let follow = |earlier: &Arc<Event>| event.depend_on(earlier, Edge::Order);
        if in_order || (has_no_wait_list && matches!(command_type, CL_COMMAND_MARKER | CL_COMMAND_BARRIER)) {
            self.pending.range(self.last_join..).for_each(|(_, earlier)| follow(earlier));
            self.last_join = position;
        } else if let Some(barrier) = self.last_barrier.and_then(|barrier| self.pending.get(&barrier)) {
            follow(barrier);
        }
        if command_type == CL_COMMAND_BARRIER {
            self.last_barrier = Some(position);
        }
        self.pending.insert(position, event.clone());
        self.next_position += 1;
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.context.remove_queue(self.key);
    }
}

impl Object for Queue {
    fn handle(&self) -> &Handle {
        &self.handle
    }

    fn context(&self) -> Option<&Context> {
        Some(&self.context)
    }
}

impl Kind for Queue {
    const NAME: &str = "command queue";
    const INVALID: ErrorCode = code!(CL_INVALID_COMMAND_QUEUE);
}
