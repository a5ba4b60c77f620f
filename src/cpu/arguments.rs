//! A launch's argument block, and what can be known from it.

use std::slice;

use ferrocl_protocol::abi::ALIGNMENT;
use ferrocl_protocol::facts::COMPACT_LIMIT;
use ferrocl_protocol::image::Layout;
use ferrocl_protocol::signature::{Argument, Signature};
use smallvec::SmallVec;

/// The memory of a buffer or image. A null buffer has address and size 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub address: usize,
    pub size: usize,
}

impl Span {
    /// The size for an address that may have memory on either side of it.
    pub const UNBOUNDED: usize = usize::MAX;
}

/// One argument, of the kind and size that the kernel's signature asks for.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// A value, or the bits of a sampler.
    Bytes(&'a [u8]),
    Buffer(Span),
    /// This many bytes of local memory.
    Local(u64),
    Image {
        descriptor: usize,
        layout: Layout,
        pixels: Span,
    },
}

#[derive(Clone, Copy)]
#[repr(C, align(128))]
struct Line([u8; ALIGNMENT]);

const _: () = assert!(align_of::<Line>() == ALIGNMENT);

pub(super) struct Arguments {
    block: Vec<Line>,
    /// Of each image, by its place in the block.
    layouts: Vec<(u32, Layout)>,
    /// The size of all local arguments together.
    pub local_bytes: u64,
    /// No memory object exceeds [`COMPACT_LIMIT`].
    pub compact: bool,
    /// No two memory objects overlap.
    pub disjoint: bool,
}

impl Arguments {
    pub fn new<'a>(signature: &Signature, values: impl IntoIterator<Item = Value<'a>>) -> Self {
        let mut block = vec![Line([0; _]); (signature.argument_bytes as usize).div_ceil(ALIGNMENT)];
        // SAFETY: lines are bytes without padding.
        let bytes = unsafe { slice::from_raw_parts_mut(block.as_mut_ptr().cast(), size_of_val(&block[..])) };
        let mut spans = SmallVec::<[Span; 16]>::new();
        let mut layouts = Vec::new();
        let mut local_bytes: u64 = 0;
        for (argument, value) in signature.arguments.iter().zip(values) {
            let place: &mut [u8] = &mut bytes[argument.offset as usize..][..argument.size as usize];
            match value {
                Value::Bytes(value) => place.copy_from_slice(value),
                Value::Buffer(span) => {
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
        Self {
            block,
            layouts,
            local_bytes,
            compact: spans.iter().all(|span| span.size as u64 <= COMPACT_LIMIT),
            disjoint: spans.last().is_none_or(|last| last.size != Span::UNBOUNDED)
                && spans.windows(2).all(|pair| pair[1].address - pair[0].address >= pair[0].size),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: lines are bytes without padding.
        unsafe { slice::from_raw_parts(self.block.as_ptr().cast(), size_of_val(&self.block[..])) }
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
