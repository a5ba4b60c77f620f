//! How a launch's range is cut into work-groups, or into tiles if the kernel cannot tell.

use ferrocl_abi::signature::Signature;
use ferrocl_os::arch;

/// The lanes of the widest register. Narrower groups waste some.
pub(super) const LANES: u64 = arch::MAX_LANES;
/// The largest group that we choose. Its live values stay in the nearest caches.
const CHOSEN_GROUP_ITEMS: u64 = 256;
const RUNS_PER_THREAD: u64 = 4;

/// Wide tiles are a multiple of this, which every gang's width divides.
const TILE_COLUMNS: u64 = 256;
/// Tall tiles are a multiple of this, which every gang's rows divide.
const TILE_ROWS: u64 = 16;
/// Pairs of a tile's size and the tiles that each worker must get for tiles to grow to that size.
const TILE_STEPS: [(u64, u64); 3] = [(64, 1), (1024, 4), (8192, 16)];

/// A valid range. Dimensions past `work_dim` have offset 0 and sizes 1.
#[derive(Clone, Copy, Debug)]
pub struct NdRange {
    pub work_dim: u32,
    pub offset: [u64; 3],
    pub global_size: [u64; 3],
    /// `None` leaves the choice to the device.
    pub local_size: Option<[u64; 3]>,
}

impl NdRange {
    pub const ONE: Self = Self { work_dim: 1, offset: [0; 3], global_size: [1; 3], local_size: Some([1; 3]) };

    pub(super) fn items(&self) -> u64 {
        self.global_size.into_iter().fold(1, u64::saturating_mul)
    }

    pub fn is_divided_by(&self, local_size: [u64; 3]) -> bool {
        (0..3).all(|dim| self.global_size[dim].is_multiple_of(local_size[dim]))
    }

    /// The size of the groups or tiles in which `threads` threads run a kernel.
    pub(super) fn cut(&self, signature: &Signature, threads: usize) -> [u64; 3] {
        if !signature.observes_groups {
            return tile(self.global_size, self.items() / threads as u64);
        }
        // An empty range may come with any local size.
        if self.items() == 0 { [1; 3] } else { self.group_size(signature, threads) }
    }

    /// The local size, unless the device is free to choose it.
    pub fn given_size(&self, signature: &Signature) -> Option<[u64; 3]> {
        let required = signature.required_local_size.map(|size| size.map(u64::from));
        let of_sub_groups = signature
            .required_sub_groups
            .map(|count| [u64::from(count) * u64::from(signature.sub_group_size()), 1, 1]);
        self.local_size.or(required).or(of_sub_groups)
    }

    /// The local size, as a kernel would see it.
    pub fn group_size(&self, signature: &Signature, threads: usize) -> [u64; 3] {
        let share = self.items() / threads as u64;
        self.given_size(signature).unwrap_or_else(|| group(self.global_size, share))
    }

    /// How many neighbouring groups a thread takes together, so that gangs can span small ones.
    pub(super) fn run_of_groups(&self, local_size: [u64; 3], threads: usize) -> u64 {
        let items = local_size.into_iter().product::<u64>();
        let fair = self.items() / items / (RUNS_PER_THREAD * threads as u64);
        1 << (CHOSEN_GROUP_ITEMS / items).min(fair).min(self.global_size[0] / local_size[0]).max(1).ilog2()
    }
}

/// A group that divides `size`, for threads that each have `share` work-items to run.
fn group(size: [u64; 3], share: u64) -> [u64; 3] {
    let mut room = share.clamp(LANES, CHOSEN_GROUP_ITEMS);
    size.map(|extent| {
        let divisors = (1..=room.min(extent)).filter(|&divisor| extent.is_multiple_of(divisor));
        let best = divisors.max_by_key(|&divisor| (divisor.is_multiple_of(LANES), divisor)).unwrap_or(1);
        room /= best;
        best
    })
}

/// A tile of `size`, for threads that each have `share` work-items to run.
fn tile(size: [u64; 3], share: u64) -> [u64; 3] {
    let [columns, rows, slices] = size.map(|extent| extent.max(1));
    let wanted = TILE_STEPS.into_iter().map(|(items, tiles)| items.min(share / tiles)).fold(LANES, u64::max);
    let items = 1 << wanted.ilog2();
    // Until a tile is as wide as the widest gang, width is worth more than rows.
    let (least_width, least_rows) = match items {
        ..1024 => (items.min(64), TILE_ROWS / 2),
        1024..4096 => (64, TILE_ROWS),
        _ => (TILE_COLUMNS, TILE_ROWS),
    };
    let width = (items / rows.min(least_rows).next_power_of_two()).max(least_width).min(columns);
    let height = (items / width).next_power_of_two().min(rows);
    [width, height, (items / (width * height)).clamp(1, slices)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_divide_the_range_and_fill_registers() {
        assert_eq!(group([1 << 20, 1, 1], 1 << 19), [256, 1, 1]);
        assert_eq!(group([10007, 1, 1], 5003), [1, 1, 1]);
        assert_eq!(group([2000, 30, 1], 30000), [80, 3, 1]);
        assert_eq!(group([64, 1, 1], 32), [32, 1, 1]);
    }

    #[test]
    fn tiles_are_large_when_every_thread_still_gets_several() {
        let cut = |size: [u64; 3]| tile(size, size.iter().product::<u64>() / 2);
        assert_eq!(cut([1 << 24, 1, 1]), [8192, 1, 1]);
        assert_eq!(cut([4000, 3000, 1]), [512, 16, 1]);
        assert_eq!(cut([100, 100_000, 1]), [100, 128, 1]);
        assert_eq!(cut([4, 4, 1 << 20]), [4, 4, 512]);
        assert_eq!(cut([64, 64, 1]), [64, 8, 1]);
        assert_eq!(cut([128, 1, 1]), [64, 1, 1]);
        assert_eq!(cut([1, 1, 1]), [1, 1, 1]);
    }
}
