//! What a checked launch is told of its memory, and what it has found. See [`ferrocl_abi::check`].

use std::path::Path;

use ferrocl_abi::check::{self, Bounds, Checks, Fault, Finding, HISTORY_BYTES, Header, Tally};
use ferrocl_protocol::journal;
use strum::VariantArray;

use super::Launch;
use super::arguments::Line;
use crate::log::Warning;

/// A copy of a launch's argument block, with the ledger at its end.
pub(super) struct Ledger<'a> {
    launch: &'a Launch,
    checks: &'a Checks,
    block: Vec<Line>,
    tallies: std::ops::Range<usize>,
}

impl<'a> Ledger<'a> {
    pub fn new(launch: &'a Launch, checks: &'a Checks) -> Self {
        let shifted = |&bounds: &Bounds| match bounds.object & Bounds::LOCAL {
            0 => bounds,
            _ => Bounds { start: bounds.start + checks.variable_bytes, ..bounds },
        };
        let variables = checks.local_variables.iter().map(|&(number, start, size)| Bounds {
            start,
            offset: 0,
            size,
            object: Bounds::object(number, Bounds::LOCAL),
        });
        let bounds: Vec<_> = launch.arguments.bounds.iter().map(shifted).chain(variables).collect();
        let local_bytes = launch.arguments.local_bytes + checks.variable_bytes;
        let header = Header { local_origin: 0, local_bytes, bounds_count: bounds.len() as u64 };
        let arguments = &launch.arguments.bytes()[..check::ledger_offset(launch.kernel.signature()) as usize];
        let start = [arguments, bytemuck::bytes_of(&header), bytemuck::cast_slice(&bounds)].concat();
        let tallies =
            start.len()..start.len() + checks.sites.len() * Fault::VARIANTS.len() * size_of::<Tally>();
        let mut block = Line::zeros(tallies.end);
        bytemuck::cast_slice_mut(&mut block)[..start.len()].copy_from_slice(&start);
        Self { launch, checks, block, tallies }
    }

    /// For the kernel, which writes it.
    pub fn block(&mut self) -> *const u8 {
        self.block.as_mut_ptr().cast_const().cast()
    }

    /// All of local memory, and its history.
    pub fn local_bytes(&self) -> u64 {
        let bytes = self.launch.arguments.local_bytes + self.checks.variable_bytes;
        bytes + (1 + bytes / self.checks.cell_bytes) * HISTORY_BYTES
    }

    pub fn report(&self, path: &Path) {
        let tallies: &[Tally] =
            bytemuck::cast_slice(&bytemuck::cast_slice::<_, u8>(&self.block)[self.tallies.clone()]);
        let places = (0..).flat_map(|site| Fault::VARIANTS.iter().map(move |&fault| (site, fault)));
        let found = tallies.iter().zip(places).filter(|(tally, _)| tally.count > 0);
        let findings: Vec<_> = found.map(|(tally, (site, fault))| self.finding(tally, site, fault)).collect();
        if !findings.is_empty()
            && let Err(error) = journal::append(path, &findings)
        {
            static INCOMPLETE: Warning = Warning::new();
            INCOMPLETE.give(format_args!("cannot report a kernel's faults to {path:?}: {error}"));
        }
    }

    fn finding(&self, tally: &Tally, site: usize, fault: Fault) -> Finding {
        let Checks { sites, objects, .. } = self.checks;
        let mut items = [tally.global_id, self.group_mate(tally.global_id, tally.other_item.into())];
        let mut other_site = tally.other_site as usize;
        // A work-item that has ended has no place of its own, and counts at the other's barrier.
        if fault == Fault::Barrier && other_site == site {
            items.reverse();
            other_site = 0;
        }
        Finding {
            kernel: self.launch.kernel.signature().name.clone(),
            site: sites[site].clone(),
            fault,
            count: tally.count,
            global_id: items[0],
            object: objects.get(Bounds::number(tally.object)).cloned(),
            offset: tally.offset,
            size: tally.size,
            other_global_id: items[1],
            other_position: sites
                .get(other_site)
                .filter(|_| other_site != 0)
                .map(|other| other.position.clone()),
        }
    }

    /// The global id of the work-item at some position in another's group.
    fn group_mate(&self, global_id: [u64; 3], mut position: u64) -> [u64; 3] {
        let Launch { range, local_size, .. } = self.launch;
        std::array::from_fn(|dim| {
            let start = global_id[dim].saturating_sub(range.offset[dim]) / local_size[dim] * local_size[dim];
            let size = local_size[dim].min(range.global_size[dim].saturating_sub(start)).max(1);
            let local_id = position % size;
            position /= size;
            range.offset[dim] + start + local_id
        })
    }
}
