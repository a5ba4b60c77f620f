//! Contexts, which also deliver their errors and their events' callbacks.

use std::ops::Range;
use std::sync::{Arc, Weak, mpsc};

use opencl_sys::cl_context_properties;
use slotmap::SlotMap;

use super::callback::{Destructors, ErrorCallback};
use super::device::Device;
use super::handle::{Handle, Kind, Object};
use super::queue::Queue;
use super::shared::SharedMemory;
use crate::error::{ErrorCode, Result, code, error};
use crate::lock::{Mutex, rank};
use crate::os::PerProcess;
use crate::{compile, log, os};

type Call = Box<dyn FnOnce() + Send>;

slotmap::new_key_type! {
    pub(super) struct QueueKey;
}

pub struct Context {
    handle: Handle,
    pub devices: Vec<Arc<Device>>,
    /// As the application gave them.
    pub properties: Vec<cl_context_properties>,
    pub destructors: Destructors,
    pub shared: SharedMemory,
    queues: Mutex<rank::ContextQueues, SlotMap<QueueKey, Weak<Queue>>>,
    on_error: Option<ErrorCallback>,
    callback_thread: PerProcess<Mutex<rank::CallbackThread, Option<mpsc::Sender<Call>>>>,
}

impl Context {
    pub fn new(
        devices: Vec<Arc<Device>>,
        properties: Vec<cl_context_properties>,
        on_error: Option<ErrorCallback>,
    ) -> Arc<Self> {
        compile::warm_up();
        let (handle, destructors, shared, queues) = Default::default();
        let callback_thread = PerProcess::new();
        Arc::new(Self { handle, devices, properties, destructors, shared, queues, on_error, callback_thread })
    }

    pub(super) fn add_queue(&self, queue: Weak<Queue>) -> QueueKey {
        self.queues.lock().insert(queue)
    }

    pub(super) fn remove_queue(&self, key: QueueKey) {
        self.queues.lock().remove(key);
    }

    /// Waits for the commands of all queues that may reach these addresses.
    pub fn finish_with(&self, addresses: &Range<usize>) {
        let queues: Vec<_> = self.queues.lock().values().cloned().collect();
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
        let mut thread = self.callback_thread.get().lock();
        if thread.is_none() {
            let (sender, callbacks) = mpsc::channel::<Call>();
            os::thread::spawn("ferrocl-notify", move || callbacks.into_iter().for_each(|call| call()))
                .map_err(|cause| error!(CL_OUT_OF_RESOURCES, "cannot start a thread: {cause}"))?;
            *thread = Some(sender);
        }
        Ok(())
    }

    pub(super) fn post_callback(&self, callback: impl FnOnce() + Send + 'static) {
        // Only a forked child can have a callback and no thread yet.
        if let Err(error) = self.start_callback_thread() {
            log::line(format_args!("a callback is lost: {error}"));
        } else if let Some(thread) = &*self.callback_thread.get().lock() {
            thread.send(Box::new(callback)).expect("the thread runs until the context's end");
        }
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
    const INVALID: ErrorCode = code!(CL_INVALID_CONTEXT);
}
