//! What all `clEnqueue*` calls share: their wait list and their event.

use std::ops::Deref;
use std::sync::Arc;

use opencl_sys::{cl_command_type, cl_event, cl_uint};

use super::argument::{Argument, Out};
use crate::error::Result;
use crate::object::handle;
use crate::object::queue::{Command, Queue};
use crate::object::work::Work;
use crate::validate;
use crate::validate::list::List;

/// The last parameters of a command that can be either enqueued or recorded.
pub trait Ending {
    /// The first parameters.
    type Queue: Deref<Target = Queue>;

    fn submit(self, queue: &Self::Queue, command_type: cl_command_type, work: Work) -> Result<()>;
}

impl Ending for Links {
    type Queue = Arc<Queue>;

    fn submit(self, queue: &Arc<Queue>, command_type: cl_command_type, work: Work) -> Result<()> {
        self.enqueue(queue, command_type, work)
    }
}

/// The last three parameters of a command, which link it into the graph.
pub struct Links {
    wait_list: List<cl_event>,
    event: Out<cl_event>,
    blocking: bool,
}

impl Argument<(cl_uint, *const cl_event, *mut cl_event)> for Links {
    unsafe fn from_raw((count, list, event): (cl_uint, *const cl_event, *mut cl_event)) -> Result<Self> {
        // SAFETY: the caller's promise.
        let (wait_list, event) = unsafe { (List::from_raw((count, list))?, Out::from_raw(event)?) };
        Ok(Self { wait_list, event, blocking: false })
    }
}

impl Links {
    pub fn blocking(self, blocking: bool) -> Self {
        Self { blocking, ..self }
    }

    /// For a call that must know of any error before it changes anything.
    pub fn check(&self, queue: &Queue) -> Result<()> {
        validate::queue::wait_list(&queue.context, &self.wait_list).map(drop)
    }

    pub fn enqueue(self, queue: &Arc<Queue>, command_type: cl_command_type, work: Work) -> Result<()> {
        let wait_list = validate::queue::wait_list(&queue.context, &self.wait_list)?;
        let (blocking, wants_event) = (self.blocking, self.event.is_wanted());
        if let Some(event) =
            queue.enqueue(Command { command_type, work, wait_list, blocking, wants_event })?
        {
            self.event.set(handle::retain(&event));
        }
        Ok(())
    }
}
