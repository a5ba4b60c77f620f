//! Copies and fills. Large ones use all workers.

use std::ops::Range;
use std::ptr;

use super::Workers;
use crate::os::{huge_page_bytes, page_bytes};

/// The smallest piece that is worth another thread.
const MIN_PIECE_BYTES: usize = 256 << 10;
const PIECES_PER_WORKER: usize = 4;
/// A fill copies from its own start. That source doubles up to this size, which fits the nearest cache.
const FILL_SOURCE_BYTES: usize = 16 << 10;

/// Rows and slices in memory. A region of one is given as bytes per row, rows and slices.
#[derive(Clone, Copy, Debug)]
pub struct Pitched {
    /// The region's first byte.
    pub start: *mut u8,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

// SAFETY: this is only an address. The functions that follow it are unsafe.
unsafe impl Send for Pitched {}
// SAFETY: as above.
unsafe impl Sync for Pitched {}

impl Pitched {
    fn at(self, [byte, row, slice]: [usize; 3]) -> *mut u8 {
        self.start.wrapping_add(byte + row * self.row_pitch + slice * self.slice_pitch)
    }

    fn is_gapless(self, [bytes, rows, slices]: [usize; 3]) -> bool {
        (rows == 1 || self.row_pitch == bytes) && (slices == 1 || self.slice_pitch == bytes * rows)
    }
}

/// Copies a region. Source and target may be the very same memory, which is then left alone.
///
/// # Safety
/// The region must be readable at `source` and writable at `target`.
pub unsafe fn copy(workers: &Workers, target: Pitched, source: Pitched, region: [usize; 3]) {
    let gapless = target.is_gapless(region) && source.is_gapless(region);
    if gapless && target.start == source.start {
        return;
    }
    // SAFETY: the run lies inside the region.
    for_each_run(workers, region, gapless, 1, |first, bytes| unsafe {
        ptr::copy(source.at(first), target.at(first), bytes);
    });
}

/// Repeats `pattern`, whose length must divide that of a row, over a region.
///
/// # Safety
/// The region must be writable at `target`.
pub unsafe fn fill(workers: &Workers, target: Pitched, pattern: &[u8], region: [usize; 3]) {
    // SAFETY: the run lies inside the region, and holds whole patterns.
    for_each_run(workers, region, target.is_gapless(region), pattern.len(), |first, bytes| unsafe {
        fill_run(target.at(first), pattern, bytes);
    });
}

/// # Safety
/// `bytes` must be writable at `target`, and be a positive multiple of the pattern's length.
unsafe fn fill_run(target: *mut u8, pattern: &[u8], bytes: usize) {
    // SAFETY: every write ends within `bytes`, and every copy reads what was written before.
    unsafe {
        if pattern.iter().all(|&byte| byte == pattern[0]) {
            return target.write_bytes(pattern[0], bytes);
        }
        target.copy_from_nonoverlapping(pattern.as_ptr(), pattern.len());
        let (mut done, mut source) = (pattern.len(), pattern.len());
        while done < bytes {
            let count = source.min(bytes - done);
            target.add(done).copy_from_nonoverlapping(target, count);
            done += count;
            if source < FILL_SOURCE_BYTES {
                source = done;
            }
        }
    }
}

/// Covers a region with runs of adjacent bytes, each a multiple of `unit` long, and calls `work` with
/// each run's first position and length.
fn for_each_run(
    workers: &Workers,
    region: [usize; 3],
    gapless: bool,
    unit: usize,
    work: impl Fn([usize; 3], usize) + Sync,
) {
    let total: usize = region.iter().product();
    let [row_bytes, rows, _] = if gapless { [total, 1, 1] } else { region };
    let cover = |Range { mut start, end }| {
        while start < end {
            let (line, byte) = (start / row_bytes, start % row_bytes);
            let bytes = usize::min(row_bytes - byte, end - start);
            work([byte, line % rows, line / rows], bytes);
            start += bytes;
        }
    };
    if total < 2 * MIN_PIECE_BYTES {
        return cover(0..total);
    }
    // Pieces of a huge page keep two threads from faulting in the same one.
    let share = total / (PIECES_PER_WORKER * workers.count());
    let piece = share.clamp(MIN_PIECE_BYTES, huge_page_bytes()).next_multiple_of(unit * page_bytes());
    workers.for_each(total.div_ceil(piece), |index| cover(index * piece..total.min((index + 1) * piece)));
}

#[cfg(test)]
mod tests {
    use super::*;

    const REGIONS: [[usize; 3]; 4] = [[6, 1, 1], [30, 7, 3], [3_000_003, 1, 1], [999, 500, 3]];

    /// Lays `region` out with `gap` bytes after each row, and lists the offsets that it covers.
    fn lay_out(region: [usize; 3], gap: usize) -> (Vec<u8>, Pitched, impl Iterator<Item = usize>) {
        let [bytes, rows, slices] = region;
        let row_pitch = bytes + gap;
        let mut memory: Vec<u8> = (0..row_pitch * rows * slices).map(|at| (at % (251 - gap)) as u8).collect();
        let pitched = Pitched { start: memory.as_mut_ptr(), row_pitch, slice_pitch: row_pitch * rows };
        (memory, pitched, (0..rows * slices).flat_map(move |line| line * row_pitch..line * row_pitch + bytes))
    }

    #[test]
    fn a_copy_changes_exactly_its_region() {
        for (region, gap) in REGIONS.into_iter().flat_map(|region| [(region, 0), (region, 5)]) {
            let (mut source, from, offsets) = lay_out(region, 0);
            source.reverse();
            let (target, to, covered) = lay_out(region, gap);
            let mut expected = target.clone();
            covered.zip(offsets).for_each(|(to, from)| expected[to] = source[from]);
            // SAFETY: both vectors hold the region.
            unsafe { copy(Workers::all(), to, from, region) };
            assert!(target == expected, "{region:?} with gap {gap}");
        }
    }

    #[test]
    fn a_fill_changes_exactly_its_region() {
        for (region, pattern) in
            REGIONS.into_iter().flat_map(|region| [(region, [1, 2, 3]), (region, [9; 3])])
        {
            let (target, to, covered) = lay_out(region, 5);
            let mut expected = target.clone();
            covered.zip(pattern.iter().cycle()).for_each(|(at, &byte)| expected[at] = byte);
            // SAFETY: the vector holds the region.
            unsafe { fill(Workers::all(), to, &pattern, region) };
            assert!(target == expected, "{region:?} with {pattern:?}");
        }
    }
}
