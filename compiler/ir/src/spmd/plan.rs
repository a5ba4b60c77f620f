//! The gangs that a kernel runs in.

use ferrocl_abi::code::Scratch;
use ferrocl_abi::facts::Bias;

use super::gang::{GROUPS, Gang};
use super::regions::Regions;

pub struct Plan {
    /// One register. It fixes the layout of frames, so all regions share it.
    pub narrow: Gang,
    /// For each region.
    pub wide: Vec<Option<Gang>>,
    /// Rows must go on taking turns. To save registers LLVM would run them one after another, and each
    /// would wait for its own latencies.
    pub keeps_order: bool,
    /// The biases of other plans that may turn out faster, the most promising first.
    pub challengers: Vec<Bias>,
    /// What it was chosen from, by rank. Empty if nothing was priced.
    pub candidates: Vec<Candidate>,
}

impl Plan {
    /// The gang that runs a region away from the edges.
    pub fn usual_gang(&self, region: usize) -> Gang {
        self.wide[region].unwrap_or(self.narrow)
    }

    pub fn spans_groups(&self) -> bool {
        self.wide.iter().flatten().chain([&self.narrow]).any(|gang| gang.extent()[GROUPS] > 1)
    }

    pub fn scratch(&self, regions: &Regions, layout_bytes: u64, frame_bytes: u64, is_flat: bool) -> Scratch {
        if regions.is_cut() {
            let [x, y, z, _] = self.narrow.extent().map(u64::from);
            // A flat group is one work-item high and deep, whatever its local size.
            let (padding, copies) = if is_flat { ([x, 1, 1], y * z) } else { ([x, y, z], 1) };
            return Scratch { fixed_bytes: layout_bytes, item_bytes: frame_bytes * copies, padding };
        }
        let largest = self.usual_gang(0);
        let frames = frame_bytes * u64::from(largest.width * largest.rows);
        Scratch { fixed_bytes: layout_bytes + frames, item_bytes: 0, padding: [1; 3] }
    }
}

/// A region's wide gang, if any, and the cycles for each work-item.
pub type Priced = (Option<Gang>, f32);

/// A narrow gang, and for each region the wide gangs that go with it.
pub struct Candidate {
    pub narrow: Gang,
    pub regions: Vec<Vec<Priced>>,
}
