//! Lays out private memory.
//!
//! A private pointer is an offset into the work-item's frame, so it is the same for all work-items,
//! through calls and through memory alike. The frames of neighbouring lanes are interleaved word by
//! word, which makes an access at a uniform offset one vector access. For that to work, each place in
//! a frame is only ever accessed with one size.

use cranelift_entity::SecondaryMap;
use ferrocl_abi::frame::{FRAME_ORIGIN, WORD};

use super::rewrite::{Rewriter, rewrite};
use super::simplify::tidy;
use super::words::{regroup, widest_piece};
use crate::build::Builder;
use crate::{Access, Arith, Function, InstData, Module, Op, Scalar, Space, Value, Values, Variable};

/// An access to a place in the frame, at an `i32` offset.
pub const PLACE: Access = Access::plain(Space::Private, 1);

/// Hands out the bytes of an area.
#[derive(Clone, Copy, Default)]
pub struct Area {
    pub bytes: u64,
}

impl Area {
    pub fn reserve(&mut self, size: u64, align: u32) -> u64 {
        let start = self.bytes.next_multiple_of(align.into());
        self.bytes = start + size;
        start
    }

    /// Reserves room for the variables of one space that the module's code names.
    pub fn place(
        &mut self,
        module: &Module,
        space: Space,
        least_align: u32,
    ) -> SecondaryMap<Variable, Option<u64>> {
        let mut offsets = SecondaryMap::<Variable, Option<u64>>::new();
        for inst in module.functions.values().flat_map(|function| function.insts.values()) {
            if let Op::Address(variable) = inst.op
                && let data = &module.variables[variable]
                && data.space == space
            {
                let size = data.size.next_multiple_of(WORD.into());
                offsets[variable].get_or_insert_with(|| self.reserve(size, data.align.max(least_align)));
            }
        }
        offsets
    }
}

/// Replaces the addresses of private variables by constants, and gives the frame that they fill.
pub fn place_variables(module: &mut Module) -> Area {
    let mut frame = Area::default();
    let offsets = frame.place(module, Space::Private, WORD);
    for function in module.functions.values_mut() {
        *function = rewrite(function, |rewriter: &mut Rewriter, inst: &InstData| match inst.op {
            Op::Address(variable) if let Some(offset) = offsets[variable] => {
                Values::from_elem(rewriter.builder.function.constant(Scalar::Ptr, FRAME_ORIGIN + offset), 1)
            }
            _ => rewriter.copy(inst),
        });
    }
    frame
}

/// Needs narrowed addresses and proven alignment. Leaves private accesses of one aligned word each.
pub fn access_by_words(function: &mut Function) {
    *function = rewrite(function, |rewriter: &mut Rewriter, inst: &InstData| {
        let (Op::Load(access @ Access { space: Space::Private, .. })
        | Op::Store(access @ Access { space: Space::Private, .. })) = inst.op
        else {
            return rewriter.copy(inst);
        };
        let (scalar, count) = rewriter.old.accessed(inst);
        let operands = rewriter.values(&inst.operands);
        let builder = &mut rewriter.builder;
        let piece = widest_piece(scalar.bytes() * count, access.align.min(WORD));
        let offsets = (0..scalar.bytes() * count).step_by(piece.bytes() as usize);
        let offsets: Values = offsets.map(|at| builder.offset(operands[0], at.into())).collect();
        if inst.results.is_empty() {
            let pieces = regroup(builder, &operands[1..], piece);
            offsets.into_iter().zip(pieces).for_each(|(offset, value)| store_piece(builder, offset, value));
            Values::new()
        } else {
            let pieces: Values =
                offsets.into_iter().map(|offset| load_piece(builder, offset, piece)).collect();
            regroup(builder, &pieces, scalar)
        }
    });
    tidy(function);
}

/// The offset of the word that holds a piece, and the piece's lowest bit in it.
fn locate(builder: &mut Builder, offset: Value, piece: Scalar) -> (Value, Value) {
    if piece.bytes() == WORD {
        return (offset, builder.int(Scalar::I32, 0));
    }
    let byte = builder.binary_by(Arith::And, offset, (WORD - 1).into());
    (builder.binary_by(Arith::And, offset, -i64::from(WORD)), builder.binary_by(Arith::Shl, byte, 3))
}

fn load_piece(builder: &mut Builder, offset: Value, piece: Scalar) -> Value {
    let (place, shift) = locate(builder, offset, piece);
    let word = builder.inst(Op::Load(PLACE), &[place], &[Scalar::I32.into()])[0];
    let shifted = builder.binary(Arith::LShr, word, shift);
    builder.resize(shifted, piece)
}

fn store_piece(builder: &mut Builder, offset: Value, value: Value) {
    let piece = builder.type_of(value).scalar;
    let (place, shift) = locate(builder, offset, piece);
    let ones = builder.int(Scalar::I32, piece.truncate(u64::MAX) as i64);
    let replaced = builder.binary(Arith::Shl, ones, shift);
    let kept = builder.not(replaced);
    let old = load_piece(builder, place, Scalar::I32);
    let rest = builder.binary(Arith::And, old, kept);
    let wide = builder.resize(value, Scalar::I32);
    let placed = builder.binary(Arith::Shl, wide, shift);
    let word = builder.binary(Arith::Or, rest, placed);
    builder.inst(Op::Store(PLACE), &[place, word], &[]);
}
