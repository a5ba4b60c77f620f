//! A launch's argument block, and what can be known from it.

use ferrocl_abi::ALIGNMENT;
use ferrocl_abi::check::Bounds;
use ferrocl_abi::facts::{COMPACT_LIMIT, MAX_ALIGNMENT, near_words};
use ferrocl_abi::image::Layout;
use ferrocl_abi::signature::{Argument, ArgumentKind, Signature};
use smallvec::SmallVec;

use crate::settings;

/// The memory of a buffer or image. A null buffer has address and size 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemorySpan {
    pub address: usize,
    pub size: usize,
}

impl MemorySpan {
    /// The size for an address that may have memory on either side of it.
    pub const UNBOUNDED: usize = usize::MAX;
}

/// One argument, of the kind and size that the kernel's signature asks for.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// A value, or the bits of a sampler.
    Bytes(&'a [u8]),
    Buffer {
        span: MemorySpan,
        is_read_only: bool,
    },
    /// This many bytes of local memory.
    Local(u64),
    Image {
        descriptor: usize,
        layout: Layout,
        pixels: MemorySpan,
    },
}

impl Value<'_> {
    /// `local_offset` is where it would lie in local memory.
    fn bounds(self, position: usize, local_offset: u64) -> Bounds {
        let (start, size, flags) = match self {
            Self::Local(size) => (local_offset, size, Bounds::LOCAL),
            Self::Buffer { span, is_read_only } if span.size != MemorySpan::UNBOUNDED => {
                (span.address as u64, span.size as u64, if is_read_only { Bounds::READ_ONLY } else { 0 })
            }
            _ => return Bounds::UNKNOWN,
        };
        Bounds { start, offset: 0, size, object: Bounds::object(position, flags) }
    }
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(128))]
pub(super) struct Line([u8; ALIGNMENT]);

impl Line {
    pub fn zeros(bytes: usize) -> Vec<Self> {
        vec![Self([0; _]); bytes.div_ceil(ALIGNMENT)]
    }
}

const _: () = assert!(align_of::<Line>() == ALIGNMENT);

pub(super) struct Arguments {
    block: Vec<Line>,
    /// Of each image, by its place in the block.
    layouts: Vec<(u32, Layout)>,
    /// The size of all local arguments together.
    pub local_bytes: u64,
    /// No memory object exceeds [`COMPACT_LIMIT`].
    pub compact: bool,
    /// No two memory objects overlap, and no 64-bit argument leads from one into another.
    pub disjoint: bool,
    pub alignment: u8,
    pub near_words: u64,
    /// Of each argument, if kernels are checked.
    pub bounds: Vec<Bounds>,
}

impl Arguments {
    pub fn new<'a>(signature: &Signature, values: impl IntoIterator<Item = Value<'a>>) -> Self {
        let mut block = Line::zeros(signature.argument_bytes as usize);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut block);
        let mut spans = SmallVec::<[MemorySpan; 16]>::new();
        let (mut layouts, mut bounds, is_checked) = (Vec::new(), Vec::new(), settings::get().check.is_some());
        let mut local_bytes: u64 = 0;
        for (argument, value) in signature.arguments.iter().zip(values) {
            if is_checked {
                bounds.push(value.bounds(bounds.len(), local_bytes));
            }
            let place = &mut bytes[argument.offset as usize..][..argument.size as usize];
            match value {
                Value::Bytes(value) => place.copy_from_slice(value),
                Value::Buffer { span, .. } => {
                    place.copy_from_slice(&span.address.to_ne_bytes());
                    spans.push(span);
                }
                Value::Image { descriptor, layout, pixels } => {
                    place.copy_from_slice(&descriptor.to_ne_bytes());
                    spans.push(pixels);
                    layouts.push((argument.offset, layout));
                }
                Value::Local(size) => {
                    place.copy_from_slice(&local_bytes.to_ne_bytes());
                    let lines = size.div_ceil(ALIGNMENT as u64);
                    local_bytes = local_bytes.saturating_add(lines.saturating_mul(ALIGNMENT as u64));
                }
            }
        }
        spans.sort_unstable_by_key(|span| span.address);
        let longs = signature.arguments.iter().filter(|argument| argument.kind == ArgumentKind::Integer);
        let mut longs = longs.filter_map(|argument| {
            bytes[argument.offset as usize..][..argument.size as usize].try_into().ok()
        });
        let addresses = spans.iter().fold(MAX_ALIGNMENT.into(), |bits: usize, span| bits | span.address);
        Self {
            layouts,
            local_bytes,
            bounds,
            compact: spans.iter().all(|span| span.size as u64 <= COMPACT_LIMIT),
            disjoint: are_disjoint(&spans) && !longs.any(|long| bridges(isize::from_ne_bytes(long), &spans)),
            alignment: 1 << addresses.trailing_zeros(),
            near_words: near_words(signature, bytes),
            block,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.block)
    }

    /// The zero-extended bits of an integer or sampler argument, or the layout of an image.
    pub fn bits(&self, argument: &Argument) -> u64 {
        if let Some((_, layout)) = self.layouts.iter().find(|(offset, _)| *offset == argument.offset) {
            return layout.0.into();
        }
        let bytes = &self.bytes()[argument.offset as usize..][..argument.size as usize];
        bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }
}

/// The spans are sorted.
fn are_disjoint(spans: &[MemorySpan]) -> bool {
    spans.last().is_none_or(|last| last.size != MemorySpan::UNBOUNDED)
        && spans.windows(2).all(|pair| pair[1].address - pair[0].address >= pair[0].size)
}

/// Whether so many bytes from the start of one of these sorted spans lies another.
fn bridges(distance: isize, spans: &[MemorySpan]) -> bool {
    spans.iter().any(|from| {
        let target = from.address.wrapping_add_signed(distance);
        let last_before = spans[..spans.partition_point(|span| span.address <= target)].last();
        last_before.is_some_and(|span| span.address != from.address && target - span.address < span.size)
    })
}
