//! The order of the driver's locks. A thread waits only for a lock that comes later than all that it holds.
//!
//! No callback of the application runs under any of them. The lock of the heap's reserve, in `os`, comes last of all.

/// A place in the order, as a type.
pub trait Rank {
    const LEVEL: Level;
}

macro_rules! ranks {
    ($($(#[$meaning:meta])* $name:ident,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, strum::VariantArray)]
        pub enum Level {
            $($name,)+
        }

        $(
            $(#[$meaning])*
            pub enum $name {}

            impl Rank for $name {
                const LEVEL: Level = Level::$name;
            }
        )+
    };
}

ranks! {
    CommandBuffer,
    Dispatch,
    /// Held while a brief command runs, and so over all that a launch takes.
    Queue,
    Event,
    Program,
    KernelArguments,
    /// Held while the constructor of a program's variables is compiled and runs.
    Constructor,

    GuessCompile,
    QuickCompile,
    Autotuner,
    History,
    Scheduler,
    CompilerPool,

    // The rest are held briefly, and may be taken by what is dropped under the locks above.
    Executables,
    CallbackThread,
    ContextQueues,
    SharedMemory,
    MappedRegions,
    Destructors,
    SpirvModule,
    WorkerStart,
    WorkerTasks,
    Gate,
    PrintfOutput,
    SpareMappings,
    HandleSlot,
    FreeHandles,
}

impl Level {
    /// Whether a thread may hold several. It takes an event before one that waits for it, and slots in the table's order.
    pub fn nests(self) -> bool {
        matches!(self, Self::Event | Self::HandleSlot)
    }
}
