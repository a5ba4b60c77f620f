//! Command buffers: commands that are checked once, and then enqueued as one, again and again.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use opencl_sys::*;

use super::context::Context;
use super::handle::{Handle, Kind, Object};
use super::kernel::{Binding, ExecutionInfo, Kernel};
use super::queue::Queue;
use super::work::Work;
use crate::cpu::{self, NdRange};
use crate::error::{ErrorCode, Result, bail, code, ensure};
use crate::lock::{Mutex, rank};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub struct BufferFlags: cl_command_buffer_flags_khr {
        const SIMULTANEOUS_USE = CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR;
        const MUTABLE = CL_COMMAND_BUFFER_MUTABLE_KHR;
    }

    /// What may change in a recorded launch.
    #[derive(Clone, Copy, Debug)]
    pub struct Fields: cl_mutable_dispatch_fields_khr {
        const GLOBAL_OFFSET = CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR;
        const GLOBAL_SIZE = CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR;
        const LOCAL_SIZE = CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR;
        const ARGUMENTS = CL_MUTABLE_DISPATCH_ARGUMENTS_KHR;
        const EXECUTION_INFO = CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Recording = 0,
    Executable = 1,
    /// Some launch still lacks an argument.
    Finalized = 2,
}

/// What the application asked for in making a command buffer.
pub struct Options {
    pub flags: BufferFlags,
    /// It has promised that no launch gets more groups, which needs a local size.
    pub bounds_groups: bool,
    /// As it gave them.
    pub properties: Vec<cl_command_buffer_properties_khr>,
}

pub struct CommandBuffer {
    handle: Handle,
    pub queue: Arc<Queue>,
    pub options: Options,
    state: Mutex<rank::CommandBuffer, State>,
}

#[derive(Default)]
struct State {
    /// A command's position is its sync point. A launch that lacks an argument has no work.
    commands: Vec<Option<Arc<Work>>>,
    dispatches: Vec<Arc<Dispatch>>,
    is_finalized: bool,
    /// What is enqueued. An update makes a new list, so replays in flight keep theirs.
    replay: Option<Arc<[Arc<Work>]>>,
}

impl State {
    fn seal(&mut self) {
        self.is_finalized = true;
        self.replay = self.commands.iter().cloned().collect();
    }

    fn push(&mut self, work: Option<Work>) -> Result<usize> {
        ensure!(!self.is_finalized, CL_INVALID_OPERATION, "the command buffer has been finalized");
        self.commands.push(work.map(Arc::new));
        Ok(self.commands.len() - 1)
    }
}

impl CommandBuffer {
    pub fn new(queue: Arc<Queue>, options: Options) -> Arc<Self> {
        Arc::new(Self { handle: Handle::default(), queue, options, state: Mutex::default() })
    }

    pub fn stage(&self) -> Stage {
        match &*self.state.lock() {
            State { is_finalized: false, .. } => Stage::Recording,
            State { replay: None, .. } => Stage::Finalized,
            State { .. } => Stage::Executable,
        }
    }

    pub fn command_count(&self) -> usize {
        self.state.lock().commands.len()
    }

    /// Gives the command's position.
    pub fn record(&self, work: Work) -> Result<usize> {
        self.state.lock().push(Some(work))
    }

    /// `function` is the kernel's for this buffer's device. Arguments may be missing only if an update can bring them.
    pub fn prepare(
        &self,
        function: &Arc<cpu::Kernel>,
        updatable: Fields,
        setup: Setup,
    ) -> Result<PreparedDispatch> {
        let Setup { kernel, range } = &setup;
        let may_wait =
            self.options.flags.contains(BufferFlags::MUTABLE) && updatable.contains(Fields::ARGUMENTS);
        let is_due = !may_wait || kernel.has_all_arguments();
        let work = is_due.then(|| kernel.launch(function, &self.queue.device, *range)).transpose()?;
        Ok(PreparedDispatch { setup, work })
    }

    pub fn record_launch(
        self: &Arc<Self>,
        definition: DispatchDefinition,
        PreparedDispatch { setup, work }: PreparedDispatch,
    ) -> Result<Arc<Dispatch>> {
        let mut state = self.state.lock();
        let (position, buffer) = (state.push(work)?, Arc::downgrade(self));
        let dispatch = Arc::new(Dispatch {
            handle: Handle::default(),
            buffer,
            position,
            definition,
            setup: setup.into(),
        });
        state.dispatches.push(dispatch.clone());
        Ok(dispatch)
    }

    pub fn finalize(&self) -> Result<()> {
        let mut state = self.state.lock();
        ensure!(!state.is_finalized, CL_INVALID_OPERATION, "the command buffer was finalized before");
        state.seal();
        Ok(())
    }

    /// Replaces launches of this buffer, which is finalized.
    pub fn update(&self, changes: impl IntoIterator<Item = (Arc<Dispatch>, PreparedDispatch)>) {
        let mut state = self.state.lock();
        let mut replace =
            |(dispatch, PreparedDispatch { setup, work }): (Arc<Dispatch>, PreparedDispatch)| {
                let setup = std::mem::replace(&mut *dispatch.setup.lock(), setup);
                (setup, std::mem::replace(&mut state.commands[dispatch.position], work.map(Arc::new)))
            };
        let outdated = (changes.into_iter().map(&mut replace).collect::<Vec<_>>(), state.replay.take());
        state.seal();
        drop(state);
        // This may run the destructor callbacks of memory objects.
        drop(outdated);
    }

    pub fn replay(&self) -> Result<Work> {
        let replay = self.state.lock().replay.clone();
        let Some(commands) = replay else {
            bail!(CL_INVALID_OPERATION, "the command buffer is not executable, but {:?}", self.stage());
        };
        Ok(Work::Replay(commands))
    }
}

/// A recorded launch.
pub struct Dispatch {
    handle: Handle,
    pub buffer: Weak<CommandBuffer>,
    pub position: usize,
    pub definition: DispatchDefinition,
    setup: Mutex<rank::Dispatch, Setup>,
}

/// What never changes in a recorded launch.
pub struct DispatchDefinition {
    pub kernel: Arc<Kernel>,
    pub updatable: Fields,
    /// As the application gave them.
    pub properties: Vec<cl_command_properties_khr>,
}

#[derive(Clone)]
pub struct Setup {
    /// A copy that holds this launch's arguments.
    pub kernel: Arc<Kernel>,
    pub range: NdRange,
}

/// A checked setup, with its work unless it lacks an argument.
pub struct PreparedDispatch {
    pub setup: Setup,
    pub work: Option<Work>,
}

impl Dispatch {
    pub fn setup(&self) -> Setup {
        self.setup.lock().clone()
    }
}

/// What one configuration of an update changes in a recorded launch.
pub struct Change {
    pub dispatch: Arc<Dispatch>,
    pub bindings: Vec<(cl_uint, Binding)>,
    pub infos: Vec<ExecutionInfo>,
    pub offset: Option<[u64; 3]>,
    pub global_size: Option<[u64; 3]>,
    pub local_size: Option<[u64; 3]>,
}

impl Change {
    /// The setups that changes in one buffer lead to. They are copies, so every launch stays as it was.
    pub fn drafts(changes: Vec<Self>) -> impl Iterator<Item = (Arc<Dispatch>, Setup)> {
        let mut drafts = BTreeMap::new();
        for change in changes {
            let (_, draft) = drafts.entry(change.dispatch.position).or_insert_with(|| {
                let Setup { kernel, range } = change.dispatch.setup();
                (change.dispatch.clone(), Setup { kernel: kernel.duplicate(), range })
            });
            change.apply(draft);
        }
        drafts.into_values()
    }

    fn apply(self, Setup { kernel, range }: &mut Setup) {
        self.bindings.into_iter().for_each(|(index, binding)| kernel.bind(index as usize, binding));
        self.infos.into_iter().for_each(|info| kernel.declare(info));
        *range = NdRange {
            offset: self.offset.unwrap_or(range.offset),
            global_size: self.global_size.unwrap_or(range.global_size),
            local_size: self.local_size.or(range.local_size),
            ..*range
        };
    }
}

impl Object for CommandBuffer {
    fn handle(&self) -> &Handle {
        &self.handle
    }

    fn context(&self) -> Option<&Context> {
        Some(&self.queue.context)
    }
}

impl Kind for CommandBuffer {
    const NAME: &str = "command buffer";
    const INVALID: ErrorCode = code!(CL_INVALID_COMMAND_BUFFER_KHR);
}

impl Object for Dispatch {
    fn handle(&self) -> &Handle {
        &self.handle
    }

    fn context(&self) -> Option<&Context> {
        self.definition.kernel.context()
    }
}

impl Kind for Dispatch {
    const NAME: &str = "mutable command";
    const INVALID: ErrorCode = code!(CL_INVALID_MUTABLE_COMMAND_KHR);
}
