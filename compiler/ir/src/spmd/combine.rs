//! Joins a block's accesses to neighbouring places, such as the fields of a struct, into one access with
//! several components. Lanes that lie far apart then move a short vector each, in place of several gathers.

use cranelift_entity::SecondaryMap;
use ferrocl_abi::facts::Facts;
use rustc_hash::{FxHashMap, FxHashSet};

use super::uniformity::{Scope, Uniformity};
use crate::analysis::ranges::greatest_unsigned;
use crate::build::Builder;
use crate::transform::canonical::Canonical;
use crate::{Access, Arith, Block, Effect, Function, Inst, Op, Scalar, Space, Value, Values};

/// The longest run, in bytes and in components.
const MAX_BYTES: i64 = 64;
const MAX_COMPONENTS: usize = 16;

/// What accesses must share to be joined: all but a constant displacement.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Family {
    base: Value,
    /// The variable part of the offset, if the address is an [`Op::Index`].
    offset: Option<Value>,
    integer: Scalar,
    space: Space,
    is_store: bool,
    /// Counts the instructions so far that such an access may not move past.
    epoch: usize,
}

type Families = FxHashMap<Family, Vec<Member>>;

#[derive(Clone, Copy)]
struct Member {
    inst: Inst,
    position: usize,
    displacement: i64,
    bytes: i64,
}

/// Tells whether it has joined any.
pub fn combine_accesses(flow: &mut Canonical, likely: &Scope, facts: &Facts) -> bool {
    let (hints, blocks) = (&Uniformity::new(flow, likely), &flow.cfg.order);
    let mut builder = Builder::new(std::mem::replace(&mut flow.function, Function::new("")));
    let mut replacements = SecondaryMap::<Value, Option<Value>>::new();
    let mut has_joined = false;
    for &block in blocks {
        let mut runs: FxHashMap<usize, (Family, Vec<Member>)> = FxHashMap::default();
        let mut joined = FxHashSet::default();
        for (family, run) in find_runs(&builder, families(&builder, block, facts.disjoint), hints) {
            // Loads move up to the first of them, stores down to the last.
            let positions = run.iter().map(|member| member.position);
            let place = if family.is_store { positions.max() } else { positions.min() };
            joined.extend(run.iter().map(|member| member.inst));
            runs.extend(place.map(|place| (place, (family, run))));
        }
        has_joined |= !runs.is_empty();
        builder.block = block;
        for (position, inst) in
            std::mem::take(&mut builder.function.blocks[block].insts).into_iter().enumerate()
        {
            if let Some((family, run)) = runs.get(&position) {
                builder.function.location = builder.function.insts[inst].location;
                join(&mut builder, *family, run, facts, &mut replacements);
            } else if !joined.contains(&inst) {
                builder.function.blocks[block].insts.push(inst);
            }
        }
    }
    flow.function = builder.finish();
    blocks
        .iter()
        .for_each(|&block| flow.function.map_uses(block, |value| replacements[value].unwrap_or(value)));
    has_joined
}

fn find_runs(builder: &Builder, families: Families, hints: &Uniformity) -> Vec<(Family, Vec<Member>)> {
    let mut runs = Vec::new();
    for (family, mut members) in families {
        let address = builder.function.insts[members[0].inst].operands[0];
        // Lanes whose runs overlap are better served one component at a time.
        let stride = hints.shape(address).along.step().filter(|&stride| stride != 0);
        let room = stride.map_or(MAX_BYTES, |stride| stride.saturating_abs().min(MAX_BYTES));
        let room = room.min(MAX_COMPONENTS as i64 * i64::from(family.integer.bytes()));
        members.sort_by_key(|member| member.displacement);
        if family.is_store
            && members.windows(2).any(|pair| pair[0].displacement + pair[0].bytes > pair[1].displacement)
        {
            continue;
        }
        let mut rest = &members[..];
        while let Some(first) = rest.first() {
            let continues = |pair: &[Member]| {
                pair[0].displacement + pair[0].bytes == pair[1].displacement
                    && pair[1].displacement + pair[1].bytes - first.displacement <= room
            };
            let (run, after) = rest.split_at(1 + rest.windows(2).take_while(|pair| continues(pair)).count());
            runs.extend((run.len() > 1).then(|| (family, run.to_vec())));
            rest = after;
        }
    }
    runs
}

fn families(builder: &Builder, block: Block, disjoint: bool) -> Families {
    let function = &builder.function;
    let mut families = Families::default();
    let argument = |address| match function.producer(builder.operands_of::<2>(Op::Index, address)?[0])?.op {
        Op::Argument(offset) if disjoint => Some(offset),
        _ => None,
    };
    let mut global = function.insts_in(block).filter(|inst| inst.op.space() == Some(Space::Global));
    let buffers_differ = global.all(|inst| argument(inst.operands[0]).is_some());
    // For each space or buffer: the writes so far, and the changes from one family to another.
    let mut history = FxHashMap::<(Space, Option<u32>), (usize, usize, Option<Family>)>::default();
    let mut others = 0;
    for (position, &id) in function.blocks[block].insts.iter().enumerate() {
        let inst = &function.insts[id];
        let (Op::Load(Access { space, volatile: false, .. })
        | Op::Store(Access { space, volatile: false, .. })) = inst.op
        else {
            others += usize::from(inst.op.effect() == Effect::Writes);
            continue;
        };
        let (scalar, count) = function.accessed(inst);
        let (base, offset, displacement) = split_address(builder, inst.operands[0]);
        let is_store = inst.results.is_empty();
        let family = Family { base, offset, integer: scalar.as_integer(), space, is_store, epoch: 0 };
        // One buffer may be given both as `constant` and as `global`.
        let memory = if space == Space::Constant && !disjoint { Space::Global } else { space };
        let (writes, changes, last) =
            history.entry((memory, argument(inst.operands[0]).filter(|_| buffers_differ))).or_default();
        *writes += usize::from(is_store);
        *changes += usize::from(last.replace(family) != Some(family));
        let epoch = others + if is_store { *changes } else { *writes };
        if space != Space::Private && i32::try_from(displacement).is_ok() {
            let member = Member { inst: id, position, displacement, bytes: (scalar.bytes() * count).into() };
            families.entry(Family { epoch, ..family }).or_default().push(member);
        }
    }
    families
}

fn split_address(builder: &Builder, address: Value) -> (Value, Option<Value>, i64) {
    if let Some([root, offset]) = builder.operands_of(Op::Index, address) {
        let (offset, displacement) =
            builder.by_constant(Op::Arith(Arith::Add), offset).unwrap_or((offset, 0));
        return (root, Some(offset), displacement);
    }
    let (base, displacement) = builder.by_constant(Op::PtrAdd, address).unwrap_or((address, 0));
    (base, None, displacement)
}

fn join(
    builder: &mut Builder,
    family: Family,
    run: &[Member],
    facts: &Facts,
    replacements: &mut SecondaryMap<Value, Option<Value>>,
) {
    let address = builder.offset(family.offset.unwrap_or(family.base), run[0].displacement);
    let address = if family.offset.is_some() {
        builder.pure(Op::Index, &[family.base, address], Scalar::Ptr)
    } else {
        address
    };
    let insts = || run.iter().map(|member| &builder.function.insts[member.inst]);
    let (op, stored) = (builder.function.insts[run[0].inst].op, insts().flat_map(|inst| &inst.operands[1..]));
    let moved: Values = stored.chain(insts().flat_map(|inst| &inst.results)).copied().collect();
    let scalar = builder.type_of(moved[0]).scalar;
    if family.is_store {
        let operands: Values = [address]
            .into_iter()
            .chain(moved.into_iter().map(|value| builder.bitcast(value, scalar)))
            .collect();
        builder.inst(op, &operands, &[]);
        return;
    }
    // An aligned vector lies in one page, and takes fewer moves than a part of it.
    let whole = moved.len().next_power_of_two();
    let is_readable = family.space == Space::Local
        || alignment(builder, address, facts) >= u64::from(scalar.bytes()) * whole as u64;
    let is_vector = matches!(op, Op::Load(access) if access.align >= scalar.bytes() * whole as u32);
    let types = vec![scalar.into(); if is_vector && is_readable { whole } else { moved.len() }];
    for (old, new) in moved.iter().zip(builder.inst(op, &[address], &types)) {
        replacements[*old] = Some(builder.bitcast(new, builder.type_of(*old).scalar));
    }
}

/// A power of two that an address in a buffer is proven to be a multiple of.
fn alignment(builder: &Builder, address: Value, facts: &Facts) -> u64 {
    let function = &builder.function;
    let is_buffer = |root| function.producer(root).is_some_and(|root| matches!(root.op, Op::Argument(_)));
    let rooted = builder.operands_of(Op::Index, address).filter(|&[root, _]| is_buffer(root));
    rooted.map_or(1, |[_, offset]| greatest_unsigned(function, offset).1.min(facts.alignment.into()))
}
