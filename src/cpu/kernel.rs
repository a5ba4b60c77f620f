//! Kernels and their variants, shared by all programs with the same binary.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use ferrocl_protocol::code::Scratch;
use ferrocl_protocol::container::Checksum;
use ferrocl_protocol::cpu::CpuLevel;
use ferrocl_protocol::facts::Facts;
use ferrocl_protocol::mapping::Mapping;
use ferrocl_protocol::signature::Signature;

use super::history::{Advice, History, MAX_VARIANTS, PHASE_LAUNCHES};
use super::{LaunchError, printf, topology};
use crate::compile::{self, Binary, Generated};
use crate::os::{self, PerProcess, lock};

/// This many executables outlive their programs, for applications that build the same one again and again.
const RECENT_EXECUTABLES: usize = 8;

/// The kernels of one binary.
pub struct Executable {
    binary: Arc<Binary>,
    kernels: Box<[OnceLock<Arc<Kernel>>]>,
}

#[derive(Default)]
struct Registry {
    live: HashMap<Checksum, Weak<Executable>>,
    recent: VecDeque<Arc<Executable>>,
}

impl Executable {
    pub fn of(binary: &Arc<Binary>) -> Arc<Self> {
        static REGISTRY: PerProcess<Mutex<Registry>> = PerProcess::new();
        let mut registry = lock(REGISTRY.get());
        if let Some(known) = registry.live.get(binary.checksum()).and_then(Weak::upgrade) {
            return known;
        }
        let kernels = binary.program().kernels.iter().map(|_| OnceLock::new()).collect();
        let executable = Arc::new(Self { binary: Arc::clone(binary), kernels });
        // Sweeping only when the table is about to grow keeps insertion cheap on average.
        if registry.live.len() == registry.live.capacity() {
            registry.live.retain(|_, executable| executable.strong_count() > 0);
        }
        registry.live.insert(*binary.checksum(), Arc::downgrade(&executable));
        registry.recent.push_front(Arc::clone(&executable));
        registry.recent.truncate(RECENT_EXECUTABLES);
        executable
    }

    /// The kernel with this position among the binary's signatures.
    pub fn kernel(&self, index: usize) -> Arc<Kernel> {
        Arc::clone(self.kernels[index].get_or_init(|| {
            Arc::new(Kernel {
                binary: Arc::clone(&self.binary),
                index,
                quick: Default::default(),
                thorough: Default::default(),
                compiling: Mutex::new(()),
                history: Mutex::default(),
                item_seconds: AtomicU64::new(f64::NAN.to_bits()),
            })
        }))
    }
}

/// Variants are only ever added, so a launch finds one without a lock.
pub struct Kernel {
    binary: Arc<Binary>,
    index: usize,
    /// For launches shaped like the first, for any compact launch, and for any launch.
    quick: [OnceLock<Arc<Variant>>; 3],
    thorough: [OnceLock<Arc<Variant>>; MAX_VARIANTS],
    /// Held while a quick variant is compiled, so that it is compiled once.
    compiling: Mutex<()>,
    history: Mutex<History>,
    /// The bits of the time that a work-item took in the last launch. NaN before the first.
    item_seconds: AtomicU64,
}

pub(super) struct Variant {
    pub facts: Facts,
    pub code: Mapping,
    pub scratch: Scratch,
    pub stack_bytes: u64,
    compile_time: Duration,
    /// Launches served, counted up to [`PHASE_LAUNCHES`].
    uses: AtomicU32,
}

impl Variant {
    fn new(facts: Facts, generated: &Generated) -> Result<Arc<Self>, LaunchError> {
        Ok(Arc::new(Self {
            facts,
            code: Mapping::new(&generated.code, printf::print).map_err(LaunchError::Code)?,
            scratch: generated.code.scratch,
            stack_bytes: generated.code.stack_bytes,
            compile_time: generated.compile_time,
            uses: AtomicU32::new(0),
        }))
    }

    pub fn count_use(&self) {
        if self.uses.load(Ordering::Relaxed) < PHASE_LAUNCHES {
            self.uses.fetch_add(1, Ordering::Relaxed);
        }
    }
}

impl Kernel {
    pub fn signature(&self) -> &Signature {
        &self.binary.program().kernels[self.index]
    }

    pub(super) fn thorough_variants(&self) -> impl Iterator<Item = &Arc<Variant>> {
        self.thorough.iter().filter_map(OnceLock::get)
    }

    pub(super) fn quick_variants(&self) -> impl Iterator<Item = &Arc<Variant>> {
        self.quick.iter().filter_map(OnceLock::get)
    }

    /// Most kernels are always launched in one `shape`, and knowing it makes less and better code. A failure
    /// is not remembered: its cause may pass.
    pub(super) fn quick_variant(&self, shape: Facts) -> Result<&Arc<Variant>, LaunchError> {
        let _compiling = lock(&self.compiling);
        let general = Facts { compact: shape.compact, ..Facts::default() };
        let (slot, facts) = match self.quick[0].get() {
            Some(first) if first.facts == shape => return Ok(first),
            None if shape.compact => (&self.quick[0], shape),
            _ => (&self.quick[2 - usize::from(shape.compact)], general),
        };
        if let Some(variant) = slot.get() {
            return Ok(variant);
        }
        let variant = self.compile(facts)?;
        Ok(slot.get_or_init(|| variant))
    }

    /// Compiles a thorough variant at once, and keeps it if a slot is free.
    pub(super) fn force_variant(&self, facts: Facts) -> Result<Arc<Variant>, LaunchError> {
        let variant = self.compile(facts)?;
        self.thorough.iter().any(|slot| slot.set(Arc::clone(&variant)).is_ok());
        Ok(variant)
    }

    /// Notes that a launch with the facts `seen` spends `time` in the variant `quick`.
    pub(super) fn warm(self: &Arc<Self>, quick: &Variant, seen: Facts, time: Duration) {
        let uses =
            |slot: usize| self.thorough[slot].get().map_or(0, |variant| variant.uses.load(Ordering::Relaxed));
        let mut history = lock(&self.history);
        match history.observe(seen, time, quick.compile_time, uses) {
            Some(Advice::Load(facts)) => {
                if let Some(generated) = self.describe(&facts).cached() {
                    self.install(history.order(&facts), Variant::new(facts, &generated));
                }
            }
            Some(Advice::Compile(facts)) => {
                Order { kernel: Arc::downgrade(self), slot: history.order(&facts), facts }.place();
            }
            None => {}
        }
    }

    /// The CPU time that `items` work-items will take, going by the last launch.
    pub(super) fn estimate(&self, items: u64) -> Option<Duration> {
        let item_seconds = f64::from_bits(self.item_seconds.load(Ordering::Relaxed));
        Duration::try_from_secs_f64(item_seconds * items as f64).ok()
    }

    pub(super) fn record(&self, items: u64, time: Duration) {
        self.item_seconds.store((time.as_secs_f64() / items as f64).to_bits(), Ordering::Relaxed);
    }

    fn compile(&self, facts: Facts) -> Result<Arc<Variant>, LaunchError> {
        let generated = self.describe(&facts).generate()?;
        Variant::new(facts, &generated)
    }

    fn describe<'a>(&'a self, facts: &'a Facts) -> compile::Variant<'a> {
        let cpu = topology::level().unwrap_or(CpuLevel::V2);
        compile::Variant { binary: &self.binary, kernel: &self.signature().name, facts, cpu }
    }

    /// Without its thorough variant, a kernel goes on running its quick one.
    fn install(&self, slot: usize, variant: Result<Arc<Variant>, LaunchError>) {
        match variant {
            Ok(variant) => _ = self.thorough[slot].set(variant),
            Err(error) => crate::log::line(format_args!("cannot tune {}: {error}", self.signature().name)),
        }
    }
}

/// A thorough variant to be compiled in the background.
struct Order {
    kernel: Weak<Kernel>,
    slot: usize,
    facts: Facts,
}

/// Orders, and whether a thread is working on them. The thread ends when they are done.
#[derive(Default)]
struct Backlog {
    orders: VecDeque<Order>,
    served: bool,
}

static BACKLOG: PerProcess<Mutex<Backlog>> = PerProcess::new();

impl Order {
    fn place(self) {
        let mut backlog = lock(BACKLOG.get());
        backlog.orders.push_back(self);
        backlog.served = backlog.served || os::thread::spawn("ferrocl-tuner", Self::serve).is_ok();
    }

    fn serve() {
        let next = || {
            let mut backlog = lock(BACKLOG.get());
            backlog.served = !backlog.orders.is_empty();
            backlog.orders.pop_front()
        };
        while let Some(Self { kernel, slot, facts }) = next() {
            if let Some(kernel) = kernel.upgrade() {
                kernel.install(slot, kernel.compile(facts));
            }
        }
    }
}
