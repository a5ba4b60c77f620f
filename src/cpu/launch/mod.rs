//! One launch of a kernel: its range and arguments here, its choice of code in [`variant`], its threads in [`run`].

mod arguments;
mod chunks;
mod ledger;
mod range;
mod run;
mod variant;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use ferrocl_abi::code::Runtime;
use ferrocl_abi::facts::COMPACT_LIMIT;

use super::{Kernel, Variables, Workers};
use arguments::Arguments;
pub use arguments::{MemorySpan, Value};
pub use range::NdRange;

/// A kernel with its range and a copy of its arguments.
pub struct Launch {
    kernel: Arc<Kernel>,
    variables: Option<Arc<Variables>>,
    range: NdRange,
    local_size: [u64; 3],
    /// The groups that a thread takes at once, at the least.
    run: u64,
    arguments: Arguments,
    compact: bool,
    observes_groups: bool,
    whole_groups: bool,
}

impl Launch {
    /// `values` are all of the kernel's arguments, in order.
    pub fn new<'a>(
        kernel: &Arc<Kernel>,
        variables: Option<Arc<Variables>>,
        workers: &Workers,
        range: NdRange,
        values: impl IntoIterator<Item = Value<'a>>,
    ) -> Self {
        let arguments = Arguments::new(kernel.signature(), values);
        let ids_fit =
            (0..3).all(|dim| range.offset[dim].saturating_add(range.global_size[dim]) <= COMPACT_LIMIT);
        let observes_groups = kernel.signature().observes_groups;
        let local_size = range.cut(kernel.signature(), workers.count());
        Self {
            kernel: Arc::clone(kernel),
            variables,
            range,
            local_size,
            run: range.run_of_groups(local_size, workers.count()),
            compact: ids_fit && arguments.compact,
            observes_groups,
            whole_groups: !observes_groups || range.is_divided_by(local_size),
            arguments,
        }
    }

    pub fn name(&self) -> &str {
        &self.kernel.signature().name
    }

    pub fn range(&self) -> &NdRange {
        &self.range
    }

    /// The size of the groups or tiles in which some code runs, and how many a thread takes at once, at the least.
    ///
    /// Work-items that wait for each other need the groups that the application knows, one to a thread.
    fn cut_for(&self, runtime: Runtime, workers: &Workers) -> ([u64; 3], u64) {
        match runtime {
            Runtime::MayWait if self.range.items() > 0 => {
                (self.range.group_size(self.kernel.signature(), workers.count()), 1)
            }
            _ => (self.local_size, self.run),
        }
    }

    /// Whether any word of its arguments is one of these addresses.
    pub fn mentions(&self, addresses: &Range<usize>) -> bool {
        self.arguments
            .bytes()
            .as_chunks()
            .0
            .iter()
            .any(|&word| addresses.contains(&usize::from_ne_bytes(word)))
    }

    fn estimate(&self) -> Option<Duration> {
        self.kernel.estimate(self.range.items())
    }
}
