//! Makes a function of each piece between a kernel's [cuts](super::cuts).
//!
//! A region runs from the kernel's entry or from a cut to the next cuts, and returns the number of the region
//! that continues it. The whole group runs one region before the next begins. This is right for any control flow.
//! A value that lives across a cut is computed again if that is cheap, passed once for the group if it is uniform
//! and the cut is a barrier, and otherwise kept in the work-item's frame.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cuts::{Cut, Cuts, Reason, add_handovers};
use super::uniformity::{Scope, Uniformity};
use crate::analysis::cfg::Cfg;
use crate::analysis::liveness::live_in;
use crate::build::Builder;
use crate::transform::canonical::Canonical;
use crate::transform::excerpt::Excerpt;
use crate::transform::private::{Area, PLACE};
use crate::transform::simplify::simplify;
use crate::{Block, Function, IntCondition, LaneOp, Op, Scalar, Terminator, Type, Value, Values};

/// The most operations spent on computing a value again.
const REMATERIALIZE_LIMIT: u32 = 20;

/// The number that a region returns when the kernel is over. Region 0 is never a continuation.
pub const FINISHED: i64 = 0;

pub struct Regions {
    pub regions: Vec<Region>,
    /// The regions from this one on are for parked work-items.
    pub first_parked: usize,
    /// Some work-items may have returned while others reach a barrier. The specification forbids it, but
    /// GPUs allow it and programs rely on that.
    pub has_early_exits: bool,
}

pub struct Region {
    /// Takes `inputs`; returns the next region's number, then `outputs`.
    pub flow: Canonical,
    pub inputs: Vec<Passed>,
    pub outputs: Vec<Passed>,
    pub successors: Vec<usize>,
}

/// A uniform value of the kernel that passes from region to region.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Passed {
    name: Value,
    pub ty: Type,
}

/// How a value gets across a cut.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Carry {
    Rematerialize,
    /// Once for the group.
    Pass,
    /// To the frame.
    Spill,
}

impl Regions {
    pub fn new(cuts: Cuts, local_size: Option<[u32; 3]>, frame: &mut Area) -> Self {
        if cuts.cuts.is_empty() {
            let region = Region { flow: cuts.flow, inputs: vec![], outputs: vec![], successors: vec![] };
            return Self { regions: vec![region], first_parked: 1, has_early_exits: false };
        }
        let cutter = Cutter::new(cuts, local_size, frame);
        let regions = (0..=cutter.cuts.len()).map(|number| cutter.region(number)).collect();
        Self { regions, first_parked: cutter.first_parked, has_early_exits: cutter.has_early_exits }
    }

    pub fn is_cut(&self) -> bool {
        self.regions.len() > 1
    }

    /// Whether a region may park some of its work-items.
    pub fn parks(&self, number: usize) -> bool {
        number >= self.first_parked
            || self.regions[number].successors.iter().any(|&next| next >= self.first_parked)
    }
}

struct Cutter {
    /// With a store after the definition of each value that is kept in the frame across a barrier.
    kernel: Function,
    /// The same with handovers, if any work-item can be parked.
    after_parking: Option<Function>,
    /// Each leads to the region with the next number.
    cuts: Vec<Cut>,
    first_parked: usize,
    /// The cut that each block ends in. Such a block returns.
    cut_after: FxHashMap<Block, usize>,
    carries: SecondaryMap<Value, Option<Carry>>,
    /// For each cut, the values to bring back after it, operands first.
    restored: Vec<Vec<Value>>,
    places: FxHashMap<Value, u64>,
    /// Those of the places that are written only when a work-item is parked.
    written_late: FxHashSet<Value>,
    has_early_exits: bool,
    /// The place in the frame for the number of the region that a work-item runs next, if work-items can differ.
    progress: Option<u64>,
}

impl Cutter {
    fn new(cuts: Cuts, local_size: Option<[u32; 3]>, frame: &mut Area) -> Self {
        let (may_wait, Cuts { flow, mut cuts }) = (cuts.may_wait(), cuts);
        let uniformity = Uniformity::new(&flow, &Scope { takes_turns: may_wait, ..Scope::group(local_size) });
        let carries = choose_carries(&flow, &uniformity);
        let live = live_in(&flow.function, &flow.cfg);
        let with_operands = |function: &Function, live: &mut dyn Iterator<Item = &Value>| {
            let mut values = Vec::new();
            live.for_each(|&value| add_with_operands(function, &carries, value, &mut values));
            values
        };
        let barriers = cuts.iter().take_while(|cut| cut.reason == Reason::Barrier);
        let has_early_exits = barriers.clone().any(|cut| !uniformity.steps[cut.after].is_whole);
        let mut restored: Vec<_> =
            barriers.map(|cut| with_operands(&flow.function, &mut live[cut.after].iter())).collect();
        let mut places = FxHashMap::default();
        for &value in restored.iter().flatten().filter(|&&value| carries[value] == Some(Carry::Spill)) {
            reserve(&mut places, frame, &flow.function, value);
        }
        let mut kernel = store_at_definitions(flow.function, &flow.cfg, &places);
        for cut in &cuts {
            let block = &mut kernel.blocks[cut.before];
            block.insts.retain(|&inst| kernel.insts[inst].op != Op::Barrier);
            block.terminator = Terminator::Return(Values::new());
        }

        let (first_parked, mut written_late) = (restored.len() + 1, FxHashSet::default());
        let after_parking = may_wait.then(|| {
            let mut kernel = kernel.clone();
            cuts.extend(add_handovers(&mut kernel, &cuts));
            cuts.sort_by_key(|cut| cut.reason);
            for cut in &cuts[first_parked - 1..] {
                let (start, arguments) = match (cut.reason, &kernel.blocks[cut.after].terminator) {
                    (Reason::Handover, Terminator::Jump(edge)) => (edge.target, &edge.arguments[..]),
                    _ => (cut.after, &[][..]),
                };
                let values = with_operands(&kernel, &mut live[start].iter().chain(arguments));
                let kept = values.iter().filter(|&&value| carries[value] != Some(Carry::Rematerialize));
                written_late.extend(kept.filter(|&&value| reserve(&mut places, frame, &kernel, value)));
                restored.push(values);
            }
            kernel
        });
        let progress = (has_early_exits || may_wait).then(|| frame.reserve(4, 4));
        let cut_after = cuts.iter().map(|cut| cut.before).zip(0..).collect();
        Self {
            kernel,
            after_parking,
            cuts,
            first_parked,
            cut_after,
            carries,
            restored,
            places,
            written_late,
            has_early_exits,
            progress,
        }
    }

    fn is_barrier(&self, cut: usize) -> bool {
        self.cuts[cut].reason == Reason::Barrier
    }

    fn passed(&self, cut: usize) -> impl Iterator<Item = Passed> {
        let names = self.restored[cut].iter();
        let names =
            names.filter(move |&&name| self.is_barrier(cut) && self.carries[name] == Some(Carry::Pass));
        names.map(|&name| Passed { name, ty: self.kernel.type_of(name) })
    }

    fn region(&self, number: usize) -> Region {
        let start = number.checked_sub(1);
        let mut builder = Builder::new(Function::new(self.kernel.name.clone()));
        let kernel =
            self.after_parking.as_ref().filter(|_| number >= self.first_parked).unwrap_or(&self.kernel);
        let mut turned_away = Vec::new();
        if let Some((cut, place)) =
            start.zip(self.progress).filter(|&(cut, _)| self.has_early_exits || !self.is_barrier(cut))
        {
            turned_away = self.admit(&mut builder, place, cut);
        }
        let at_entry = start.map(|cut| self.resume(&mut builder, kernel, cut)).unwrap_or_default();
        let first = start.map_or(Function::ENTRY, |cut| self.cuts[cut].after);
        let mut excerpt = Excerpt::new(kernel, builder, at_entry);
        let ends = excerpt.copy_from(first, Values::new());
        let ends: Vec<_> =
            ends.into_iter().map(|(old, new)| (self.cut_after.get(&old).copied(), new)).collect();

        let successors: Vec<_> = ends.iter().flat_map(|&(cut, _)| cut).collect();
        let mut outputs = Vec::new();
        for passed in successors.iter().flat_map(|&cut| self.passed(cut)) {
            if !outputs.contains(&passed) {
                outputs.push(passed);
            }
        }
        for (cut, block) in ends {
            excerpt.builder.block = block;
            self.leave(&mut excerpt, cut, &outputs);
        }
        for (block, next) in turned_away {
            excerpt.builder.block = block;
            let next = excerpt.builder.int(Scalar::I32, next);
            // Only a parked work-item is looked at again.
            if let Some(place) = self.progress.filter(|_| number < self.first_parked) {
                store_place(&mut excerpt.builder, place, next);
            }
            give_back(&mut excerpt, next, &[], &outputs);
        }

        let mut function = excerpt.builder.finish();
        function.returns =
            [Scalar::I32.into()].into_iter().chain(outputs.iter().map(|passed| passed.ty)).collect();
        simplify(&mut function);
        Region {
            flow: Canonical::new(function),
            inputs: start.into_iter().flat_map(|cut| self.passed(cut)).collect(),
            outputs,
            successors: successors.into_iter().map(|cut| cut + 1).collect(),
        }
    }

    /// Goes on with the work-items that may run the region after a cut. Gives the blocks for the rest, with what
    /// they return.
    fn admit(&self, builder: &mut Builder, progress: u64, cut: usize) -> Vec<(Block, i64)> {
        let (next, own) = (load_place(builder, progress, Scalar::I32), cut as i64 + 1);
        let mut is_late = None;
        if let Reason::Meeting(size) = self.cuts[cut].reason {
            let rank = builder.offset(next, -(self.first_parked as i64));
            let is_behind = builder.compare_to(IntCondition::Ult, rank, own - self.first_parked as i64);
            let behind =
                builder.inst(Op::SubGroup(LaneOp::Ballot, size), &[is_behind], &[Scalar::I32.into()])[0];
            is_late = Some(builder.compare_to(IntCondition::Ne, behind, 0));
        }
        let is_elsewhere = builder.compare_to(IntCondition::Ne, next, own);
        let turn_away = |(condition, next)| {
            let [away, onward] = builder.fork(condition);
            builder.block = onward;
            (away, next)
        };
        [(is_elsewhere, FINISHED)]
            .into_iter()
            .chain(is_late.map(|is_late| (is_late, own)))
            .map(turn_away)
            .collect()
    }

    /// Brings back the values that live across a cut, and gives each with its new name.
    fn resume(&self, builder: &mut Builder, kernel: &Function, cut: usize) -> Vec<(Value, Value)> {
        let mut copies = FxHashMap::default();
        for &value in &self.restored[cut] {
            let ty = kernel.type_of(value);
            let copy = match (self.carries[value], kernel.producer(value)) {
                (Some(Carry::Rematerialize), Some(inst)) => {
                    let operands: Values = inst
                        .operands
                        .iter()
                        .map(|&old| {
                            copies
                                .get(&old)
                                .copied()
                                .unwrap_or_else(|| builder.function.copy_literal(kernel, old))
                        })
                        .collect();
                    builder.function.location = inst.location;
                    builder.pure(inst.op, &operands, ty)
                }
                (Some(Carry::Pass), _) if self.is_barrier(cut) => {
                    builder.function.add_parameter(Function::ENTRY, ty)
                }
                _ => load_place(builder, self.places[&value], ty.scalar),
            };
            copies.insert(value, copy);
        }

        self.restored[cut].iter().map(|value| (*value, copies[value])).collect()
    }

    fn leave(&self, excerpt: &mut Excerpt, cut: Option<usize>, outputs: &[Passed]) {
        let parked = cut.filter(|&cut| !self.is_barrier(cut)).into_iter().flat_map(|cut| &self.restored[cut]);
        for old in parked.filter(|&value| self.written_late.contains(value)) {
            let value = excerpt.value(*old);
            store_place(&mut excerpt.builder, self.places[old], value);
        }
        let next = excerpt.builder.int(Scalar::I32, cut.map_or(FINISHED, |cut| cut as i64 + 1));
        if let Some(place) = self.progress {
            store_place(&mut excerpt.builder, place, next);
        }
        let needed: Vec<Passed> = cut.into_iter().flat_map(|cut| self.passed(cut)).collect();
        give_back(excerpt, next, &needed, outputs);
    }
}

fn give_back(excerpt: &mut Excerpt, next: Value, needed: &[Passed], outputs: &[Passed]) {
    let value = |passed: &Passed| match needed.contains(passed) {
        true => excerpt.value(passed.name),
        false => excerpt.builder.function.undefined(passed.ty),
    };
    let values = std::iter::once(next).chain(outputs.iter().map(value)).collect();
    excerpt.builder.terminate(Terminator::Return(values));
}

/// Gives a value a place in the frame. Tells whether it had none.
fn reserve(places: &mut FxHashMap<Value, u64>, frame: &mut Area, function: &Function, value: Value) -> bool {
    let (size, count) = (function.type_of(value).scalar.bytes(), places.len());
    places.entry(value).or_insert_with(|| frame.reserve(size.into(), size));
    places.len() > count
}

fn choose_carries(flow: &Canonical, uniformity: &Uniformity) -> SecondaryMap<Value, Option<Carry>> {
    let function = &flow.function;
    let mut carries = SecondaryMap::new();
    // The operations that bring a value back, and whether they need anything passed.
    let mut effort = SecondaryMap::<Value, (u32, bool)>::new();
    for value in flow.cfg.order.iter().flat_map(|&block| function.definitions_in(block)) {
        let is_uniform = uniformity.shape(value).is_uniform();
        carries[value] = Some(if is_uniform { Carry::Pass } else { Carry::Spill });
        effort[value] = (if is_uniform { 0 } else { REMATERIALIZE_LIMIT }, true);
        let Some(inst) = function.producer(value).filter(|inst| inst.op.is_pure()) else { continue };
        let own = if inst.op.is_slow() && !function.is_literal(inst.operands[inst.operands.len() - 1]) {
            12
        } else {
            1
        };
        let operands = || inst.operands.iter().map(|&operand| effort[operand]);
        let (cost, needs_passing) =
            (own + operands().map(|(cost, _)| cost).sum::<u32>(), operands().any(|(_, needs)| needs));
        // An address is half the size as an offset, and its root stays known.
        if (cost <= REMATERIALIZE_LIMIT && !(is_uniform && needs_passing)) || inst.op == Op::Index {
            carries[value] = Some(Carry::Rematerialize);
            effort[value] = (cost, needs_passing);
        }
    }
    carries
}

fn add_with_operands(
    function: &Function,
    carries: &SecondaryMap<Value, Option<Carry>>,
    value: Value,
    values: &mut Vec<Value>,
) {
    if function.is_literal(value) || values.contains(&value) {
        return;
    }
    if let (Some(Carry::Rematerialize), Some(inst)) = (carries[value], function.producer(value)) {
        inst.operands.iter().for_each(|&operand| add_with_operands(function, carries, operand, values));
    }
    values.push(value);
}

fn store_at_definitions(function: Function, cfg: &Cfg, places: &FxHashMap<Value, u64>) -> Function {
    let mut builder = Builder::new(function);
    let store = |builder: &mut Builder, values: Values| {
        for (value, &place) in values.into_iter().filter_map(|value| Some((value, places.get(&value)?))) {
            store_place(builder, place, value);
        }
    };
    for &block in &cfg.order {
        builder.block = block;
        let insts = std::mem::take(&mut builder.function.blocks[block].insts);
        let parameters = builder.function.blocks[block].parameters.clone();
        store(&mut builder, parameters);
        for inst in insts {
            builder.function.blocks[block].insts.push(inst);
            let results = builder.function.insts[inst].results.clone();
            store(&mut builder, results);
        }
    }
    builder.finish()
}

fn load_place(builder: &mut Builder, place: u64, scalar: Scalar) -> Value {
    if scalar == Scalar::I1 {
        let byte = load_place(builder, place, Scalar::I8);
        return builder.compare_to(IntCondition::Ne, byte, 0);
    }
    let offset = builder.int(Scalar::I32, place as i64);
    builder.inst(Op::Load(PLACE), &[offset], &[scalar.into()])[0]
}

fn store_place(builder: &mut Builder, place: u64, mut value: Value) {
    if builder.type_of(value).scalar == Scalar::I1 {
        value = builder.resize(value, Scalar::I8);
    }
    let offset = builder.int(Scalar::I32, place as i64);
    builder.inst(Op::Store(PLACE), &[offset, value], &[]);
}
