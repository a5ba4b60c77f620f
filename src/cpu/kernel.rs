//! Kernels and their variants, shared by all programs with the same binary.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use ferrocl_protocol::container::Checksum;
use ferrocl_protocol::facts::Facts;
use ferrocl_protocol::message::Failure;
use ferrocl_protocol::signature::{ArgumentKind, Signature};

use super::history::{Advice, History, MAX_VARIANTS};
use super::variant::{Origin, Variant};
use super::{LaunchError, Variables, background};
use crate::compile::Binary;
use crate::os::{PerProcess, lock};
use crate::settings::{self, Variants};

/// This many executables outlive their programs, for applications that build the same one again and again.
const RECENT_EXECUTABLES: usize = 8;

/// The kernels of one binary.
pub struct Executable {
    binary: Arc<Binary>,
    kernels: Box<[OnceLock<Arc<Kernel>>]>,
    positions: HashMap<Box<[u8]>, usize>,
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
        let kernels = binary.program().entries().map(|_| OnceLock::new()).collect();
        let names = binary.program().kernels.iter().map(|kernel| kernel.name.as_bytes().into());
        let executable =
            Arc::new(Self { binary: Arc::clone(binary), kernels, positions: names.zip(0..).collect() });
        // Sweeping only when the table is about to grow keeps insertion cheap on average.
        if registry.live.len() == registry.live.capacity() {
            registry.live.retain(|_, executable| executable.strong_count() > 0);
        }
        registry.live.insert(*binary.checksum(), Arc::downgrade(&executable));
        registry.recent.push_front(Arc::clone(&executable));
        registry.recent.truncate(RECENT_EXECUTABLES);
        executable
    }

    /// New variables for a program with this binary, if it has any.
    pub fn variables(&self) -> Result<Option<Arc<Variables>>, Failure> {
        let program = self.binary.program();
        let Some(segment) = &program.segment else { return Ok(None) };
        let constructor = segment.constructor.is_some().then(|| self.kernel(program.kernels.len()));
        let refused =
            || Failure::Rejected(format!("cannot set up {} bytes of program-scope variables", segment.size));
        Ok(Some(Variables::new(segment, constructor).ok_or_else(refused)?.into()))
    }

    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.binary.program().kernels.iter().map(|kernel| kernel.name.as_str())
    }

    pub fn find(&self, name: &[u8]) -> Option<Arc<Kernel>> {
        self.positions.get(name).map(|&index| self.kernel(index))
    }

    /// The kernel with this position among the binary's signatures.
    fn kernel(&self, index: usize) -> Arc<Kernel> {
        Arc::clone(self.kernels[index].get_or_init(|| {
            Arc::new(Kernel {
                origin: Origin { binary: Arc::clone(&self.binary), index },
                is_expected: AtomicBool::new(false),
                quick: Default::default(),
                thorough: Default::default(),
                compiling: PerProcess::new(),
                history: PerProcess::new(),
                item_seconds: AtomicU64::new(f64::NAN.to_bits()),
            })
        }))
    }
}

/// Variants are only ever added, so a launch finds one without a lock.
pub struct Kernel {
    pub(super) origin: Origin,
    is_expected: AtomicBool,
    /// For launches shaped like the first, for any compact launch of whole groups, and for any launch.
    quick: [OnceLock<Arc<Variant>>; 3],
    thorough: [OnceLock<Arc<Variant>>; MAX_VARIANTS],
    /// Held while a quick variant is compiled, so that it is compiled once.
    compiling: PerProcess<Mutex<()>>,
    history: PerProcess<Mutex<History>>,
    /// The bits of the time that a work-item took in the last launch. NaN before the first.
    item_seconds: AtomicU64,
}

impl Kernel {
    pub fn signature(&self) -> &Signature {
        self.origin.signature()
    }

    /// The stack frame of the code that serves any usual launch, which holds whatever registers it spills.
    pub fn frame_bytes(&self) -> Result<u64, LaunchError> {
        Ok(self.quick_variant(self.general_facts(true))?.entrant(0).stack_bytes)
    }

    /// Notes that the application means to launch this kernel. Many set all their kernels up at the start,
    /// and then have other things to do.
    pub fn expect_launch(self: &Arc<Self>) {
        let is_new =
            || !self.is_expected.load(Ordering::Relaxed) && !self.is_expected.swap(true, Ordering::Relaxed);
        if settings::get().variants != Variants::Adaptive || !is_new() {
            return;
        }
        background::prepare_when_idle(self);
    }

    /// Compiles code for any usual launch, unless a launch has come first.
    pub(super) fn prepare(&self) {
        let is_idle = self.compiling.get().try_lock().is_ok() && self.quick_variants().next().is_none();
        let facts = self.general_facts(true);
        if is_idle && let Some(code) = self.origin.try_compile(&facts) {
            _ = self.quick[1].set(Variant::new(facts, code));
        }
    }

    fn general_facts(&self, is_usual: bool) -> Facts {
        let signature = self.signature();
        let local_size = signature.required_local_size.filter(|_| signature.observes_groups);
        // A field of a struct may be anything, but an integer is usually a size or an offset.
        let longs = signature.arguments.iter().filter(|argument| argument.kind == ArgumentKind::Integer);
        let longs = longs.filter(|argument| is_usual && argument.size == 8);
        let near_words = longs.fold(0, |words, argument| words | 1u64.unbounded_shl(argument.offset / 8));
        Facts { compact: is_usual, whole_groups: is_usual, local_size, near_words, ..Facts::default() }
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
        let _compiling = lock(self.compiling.get());
        let is_usual = shape.compact
            && shape.whole_groups
            && self.general_facts(true).near_words & !shape.near_words == 0;
        let general = self.general_facts(is_usual);
        let (slot, facts) = match self.quick[0].get() {
            Some(first) if first.facts == shape => return Ok(first),
            None if shape.compact => (&self.quick[0], shape),
            _ => (&self.quick[2 - usize::from(is_usual)], general),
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

    /// Notes that a launch with the facts `seen` spends `time` in a variant that is not the best for it.
    pub(super) fn warm(self: &Arc<Self>, used: &Variant, seen: Facts, time: Duration) {
        let uses = |slot: usize| self.thorough[slot].get().map_or(0, |variant| variant.uses());
        let mut history = lock(self.history.get());
        match history.observe(seen, time, used.entrant(0).compile_time, uses) {
            Some(Advice::Load(facts)) => {
                if let Some(code) = self.origin.load(&facts) {
                    _ = self.thorough[history.order(&facts)].set(Variant::new(facts, code));
                }
            }
            Some(Advice::Compile(facts)) => {
                let (kernel, slot) = (Arc::downgrade(self), history.order(&facts));
                background::run(move || {
                    if let Some(kernel) = kernel.upgrade()
                        && let Some(code) = kernel.origin.try_compile(&facts)
                    {
                        _ = kernel.thorough[slot].set(Variant::new(facts, code));
                    }
                });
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
        let checked = settings::get().check.is_some();
        self.origin.compile(&Facts { checked, ..facts.clone() }).map(|code| Variant::new(facts, code))
    }
}
