//! Kernels, shared by all programs with the same binary.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use ferrocl_abi::signature::Signature;
use ferrocl_os::arch::CpuLevel;
use ferrocl_protocol::container::Checksum;
use ferrocl_protocol::message::Failure;

use super::{LaunchError, Variables, printf, topology};
use crate::compile::{self, Binary};
use crate::lock::{Mutex, rank};
use crate::os::PerProcess;
use crate::service::{CodeLoader, KernelCode};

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
        static REGISTRY: PerProcess<Mutex<rank::Executables, Registry>> = PerProcess::new();
        let mut registry = REGISTRY.get().lock();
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
            let (binary, cpu) = (Arc::clone(&self.binary), topology::level().unwrap_or(CpuLevel::LOWEST));
            let loader = CodeLoader { kernel: compile::Kernel { binary, index, cpu }, printf: printf::print };
            Arc::new(Kernel {
                code: KernelCode::new(loader),
                item_seconds: AtomicU64::new(f64::NAN.to_bits()),
            })
        }))
    }
}

pub struct Kernel {
    pub code: Arc<KernelCode>,
    /// The bits of the time that a work-item took in the last launch. NaN before the first.
    item_seconds: AtomicU64,
}

impl Kernel {
    pub fn signature(&self) -> &Signature {
        self.code.signature()
    }

    /// The stack frame of the code that serves any usual launch, which holds whatever registers it spills.
    pub fn frame_bytes(&self) -> Result<u64, LaunchError> {
        Ok(self.code.wait_for_general()?.initial().stack_bytes)
    }

    pub(super) fn has_run(&self) -> bool {
        !f64::from_bits(self.item_seconds.load(Ordering::Relaxed)).is_nan()
    }

    /// The CPU time that `items` work-items will take, going by the last launch.
    pub(super) fn estimate(&self, items: u64) -> Option<Duration> {
        let item_seconds = f64::from_bits(self.item_seconds.load(Ordering::Relaxed));
        Duration::try_from_secs_f64(item_seconds * items as f64).ok()
    }

    pub(super) fn record(&self, items: u64, time: Duration) {
        self.item_seconds.store((time.as_secs_f64() / items as f64).to_bits(), Ordering::Relaxed);
    }
}
