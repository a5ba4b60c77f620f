//! Contexts, which also deliver their errors and their events' callbacks.

use std::ops::Range;
use std::sync::{Arc, Mutex, Weak, mpsc};

use opencl_sys::cl_context_properties;

use super::callback::{Destructors, ErrorCallback};
use super::device::Device;
use super::handle::{Handle, Kind, Object};
use super::queue::Queue;
use super::shared::SharedMemory;
use crate::error::{Code, Result, code, error};
use crate::os::lock;
use crate::{compile, log, os};

type Call = Box<dyn FnOnce() + Send>;

pub struct Context {
    handle: Handle,
    pub devices: Vec<Arc<Device>>,
    /// As the application gave them.
    pub properties: Vec<cl_context_properties>,
    pub destructors: Destructors,
    pub shared: SharedMemory,
    queues: Mutex<Vec<Weak<Queue>>>,
    on_error: Option<ErrorCallback>,
    callback_thread: Mutex<Option<mpsc::Sender<Call>>>,
}

impl Context {
    pub fn new(
        devices: Vec<Arc<Device>>,
        properties: Vec<cl_context_properties>,
        on_error: Option<ErrorCallback>,
    ) -> Arc<Self> {
        compile::warm_up();
        let (handle, destructors, shared, queues, callback_thread) = Default::default();
        Arc::new(Self { handle, devices, properties, destructors, shared, queues, on_error, callback_thread })
    }

    pub(super) fn add_queue(&self, queue: &Arc<Queue>) {
        let mut queues = lock(&self.queues);
        queues.retain(|queue| queue.strong_count() > 0);
        queues.push(Arc::downgrade(queue));
    }

    /// Waits for the commands of all queues that may reach these addresses.
    pub fn finish_with(&self, addresses: &Range<usize>) {
        let queues = lock(&self.queues).clone();
        queues.iter().filter_map(Weak::upgrade).for_each(|queue| queue.finish_with(addresses));
    }

    /// Tells the log and the application of an error.
    pub fn report(&self, message: &str) {
        log::line(format_args!("{message}"));
        if let Some(callback) = &self.on_error {
            callback(message);
        }
    }

    /// Starts the thread that runs event callbacks, unless it is running. It ends with the context.
    ///
    /// Any thread may end a command. On a thread of their own, callbacks cannot meet a lock that the
    /// application holds around a call, cannot recurse without bound, and do not wait for a free worker.
    pub(super) fn start_callback_thread(&self) -> Result<()> {
        let mut thread = lock(&self.callback_thread);
        if thread.is_none() {
            let (sender, callbacks) = mpsc::channel::<Call>();
            os::thread::spawn("ferrocl-notify", move || callbacks.into_iter().for_each(|call| call()))
                .map_err(|cause| error!(CL_OUT_OF_RESOURCES, "cannot start a thread: {cause}"))?;
            *thread = Some(sender);
        }
        Ok(())
    }

    pub(super) fn post_callback(&self, callback: impl FnOnce() + Send + 'static) {
        let thread = lock(&self.callback_thread);
        let sent = thread.as_ref().map(|thread| thread.send(Box::new(callback)));
        assert!(matches!(sent, Some(Ok(()))), "the thread runs from the first callback to the context's end");
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.destructors.run(&self.handle);
    }
}

impl Object for Context {
    fn handle(&self) -> &Handle {
        &self.handle
    }

    fn context(&self) -> Option<&Context> {
        Some(self)
    }
}

impl Kind for Context {
    const NAME: &str = "context";
    const INVALID: Code = code!(CL_INVALID_CONTEXT);
}
