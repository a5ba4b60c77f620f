//! Cuts a kernel at its barriers.
//!
//! A region runs from the kernel's entry or from a barrier to the next barriers, and returns the number
//! of the region that continues it. The whole group runs one region before the next begins. This is
//! right for any control flow. A value that lives across a barrier is computed again if that is cheap,
//! passed once for the group if it is uniform, and otherwise kept in the work-item's frame.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::uniformity::{Subject, Uniformity};
use crate::analysis::cfg::Cfg;
use crate::analysis::liveness::live_in;
use crate::build::Builder;
use crate::transform::canonical::Canonical;
use crate::transform::excerpt::Excerpt;
use crate::transform::private::{Area, PLACE};

use crate::transform::simplify::simplify;
use crate::{Block, Edge, Function, IntCondition, Op, Scalar, Terminator, Type, Value, Values};

/// The most operations spent on computing a value again.
const RECOMPUTE_LIMIT: u32 = 20;

/// The number that a region returns when the kernel is over. Region 0 is never a continuation.
pub const FINISHED: i64 = 0;

pub struct Regions {
    pub regions: Vec<Region>,
    /// Some work-items may have returned while others reach a barrier. The specification forbids it, but
    /// GPUs allow it and programs rely on that.
    pub has_dropouts: bool,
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keeping {
    Recompute,
    Pass,
    Store,
}

impl Regions {
    pub fn new(mut kernel: Function, local_size: Option<[u32; 3]>, frame: &mut Area) -> Self {
        let cuts = split_at_barriers(&mut kernel);
        if cuts.is_empty() {
            let region =
                Region { flow: Canonical::new(kernel), inputs: vec![], outputs: vec![], successors: vec![] };
            return Self { regions: vec![region], has_dropouts: false };
        }
        let cutter = Cutter::new(Canonical::new(kernel), cuts, local_size, frame);
        let regions = (0..=cutter.cuts.len()).map(|number| cutter.region(number)).collect();
        Self { regions, has_dropouts: cutter.progress.is_some() }
    }

    pub fn has_barriers(&self) -> bool {
        self.regions.len() > 1
    }
}

/// A barrier, as the jump from one block to another.
#[derive(Clone, Copy)]
struct Cut {
    before: Block,
    after: Block,
}

fn split_at_barriers(function: &mut Function) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for mut before in function.reverse_postorder() {
        loop {
            let Some(at) = function.insts_in(before).position(|inst| inst.op == Op::Barrier) else { break };
            let after = function.add_block();
            function.blocks[after].insts = function.blocks[before].insts.split_off(at + 1);
            function.blocks[before].insts.pop();
            let jump = Terminator::Jump(Edge::to(after));
            function.blocks[after].terminator =
                std::mem::replace(&mut function.blocks[before].terminator, jump);
            cuts.push(Cut { before, after });
            before = after;
        }
    }
    cuts
}

struct Cutter {
    /// With a store after the definition of each value that is kept in the frame.
    kernel: Function,
    cuts: Vec<Cut>,
    /// The cut that each block ends in. In `kernel`, such a block returns.
    cut_after: FxHashMap<Block, usize>,
    keeping: SecondaryMap<Value, Option<Keeping>>,
    /// For each cut, the values to bring back after it, operands first.
    restored: Vec<Vec<Value>>,
    places: FxHashMap<Value, u64>,
    /// With dropouts, the place in the frame for the number of the region that a work-item runs next.
    progress: Option<u64>,
}

impl Cutter {
    fn new(flow: Canonical, cuts: Vec<Cut>, local_size: Option<[u32; 3]>, frame: &mut Area) -> Self {
        let uniformity = Uniformity::new(&flow, &Subject::group(local_size));
        let keeping = choose_keeping(&flow, &uniformity);
        let live = live_in(&flow.function, &flow.cfg);
        let mut places = FxHashMap::default();
        let mut restored = Vec::new();
        for cut in &cuts {
            let mut values = Vec::new();
            live[cut.after]
                .iter()
                .for_each(|&value| add_with_operands(&flow.function, &keeping, value, &mut values));
            for &value in values.iter().filter(|&&value| keeping[value] == Some(Keeping::Store)) {
                let size = flow.function.type_of(value).scalar.bytes();
                places.entry(value).or_insert_with(|| frame.reserve(size.into(), size));
            }
            restored.push(values);
        }
        let has_dropouts = cuts.iter().any(|cut| !uniformity.steps[cut.after].is_whole);
        let progress = has_dropouts.then(|| frame.reserve(4, 4));
        let mut kernel = store_at_definitions(flow.function, &flow.cfg, &places);
        cuts.iter().for_each(|cut| kernel.blocks[cut.before].terminator = Terminator::Return(Values::new()));
        let cut_after = cuts.iter().map(|cut| cut.before).zip(0..).collect();
        Self { kernel, cuts, cut_after, keeping, restored, places, progress }
    }

    fn passed(&self, cut: usize) -> impl Iterator<Item = Passed> {
        let names = self.restored[cut].iter().filter(|&&name| self.keeping[name] == Some(Keeping::Pass));
        names.map(|&name| Passed { name, ty: self.kernel.type_of(name) })
    }

    fn region(&self, number: usize) -> Region {
        let start = number.checked_sub(1);
        let mut builder = Builder::new(Function::new(self.kernel.name.clone()));
        let at_entry = start.map(|cut| self.resume(&mut builder, cut)).unwrap_or_default();
        let elsewhere =
            self.progress.filter(|_| number > 0).map(|place| turn_away_others(&mut builder, place, number));
        let first = start.map_or(Function::ENTRY, |cut| self.cuts[cut].after);
        let mut excerpt = Excerpt::new(&self.kernel, builder, at_entry);
        let mut ends: Vec<_> = excerpt
            .copy_from(first)
            .into_iter()
            .map(|(old, new)| (self.cut_after.get(&old).copied(), new))
            .collect();
        ends.extend(elsewhere.map(|block| (None, block)));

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

    /// Brings back the values that live across a cut, and gives each with its new name.
    fn resume(&self, builder: &mut Builder, cut: usize) -> Vec<(Value, Value)> {
        let mut copies = FxHashMap::default();
        for &value in &self.restored[cut] {
            let ty = self.kernel.type_of(value);
            let copy = match (self.keeping[value], self.kernel.producer(value)) {
                (Some(Keeping::Recompute), Some(inst)) => {
                    let operands: Values = inst
                        .operands
                        .iter()
                        .map(|&old| {
                            copies
                                .get(&old)
                                .copied()
                                .unwrap_or_else(|| builder.function.copy_literal(&self.kernel, old))
                        })
                        .collect();
                    builder.function.location = inst.location;
                    builder.pure(inst.op, &operands, ty)
                }
                (Some(Keeping::Pass), _) => builder.function.add_parameter(Function::ENTRY, ty),
                _ => load_place(builder, self.places[&value], ty.scalar),
            };
            copies.insert(value, copy);
        }

        self.restored[cut].iter().map(|value| (*value, copies[value])).collect()
    }

    fn leave(&self, excerpt: &mut Excerpt, cut: Option<usize>, outputs: &[Passed]) {
        let builder = &mut excerpt.builder;
        let next = builder.int(Scalar::I32, cut.map_or(FINISHED, |cut| cut as i64 + 1));
        if let Some(place) = self.progress {
            store_place(builder, place, next);
        }
        let needed: Vec<Passed> = cut.into_iter().flat_map(|cut| self.passed(cut)).collect();
        let value = |passed: &Passed| {
            if needed.contains(passed) {
                excerpt.value(passed.name)
            } else {
                excerpt.builder.function.undefined(passed.ty)
            }
        };
        let values = std::iter::once(next).chain(outputs.iter().map(value)).collect();
        excerpt.builder.terminate(Terminator::Return(values));
    }
}

/// Goes on with the work-items that run this region next, and gives the block for the rest.
fn turn_away_others(builder: &mut Builder, progress: u64, region: usize) -> Block {
    let next = load_place(builder, progress, Scalar::I32);
    let is_here = builder.compare_to(IntCondition::Eq, next, region as i64);
    let [here, elsewhere] = builder.fork(is_here);
    builder.block = here;
    elsewhere
}

fn choose_keeping(flow: &Canonical, uniformity: &Uniformity) -> SecondaryMap<Value, Option<Keeping>> {
    let function = &flow.function;
    let mut keeping = SecondaryMap::new();
    // The operations that bring a value back, and whether they need anything passed.
    let mut effort = SecondaryMap::<Value, (u32, bool)>::new();
    for value in flow.cfg.order.iter().flat_map(|&block| function.definitions_in(block)) {
        let is_uniform = uniformity.shape(value).is_uniform();
        keeping[value] = Some(if is_uniform { Keeping::Pass } else { Keeping::Store });
        effort[value] = (if is_uniform { 0 } else { RECOMPUTE_LIMIT }, true);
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
        if (cost <= RECOMPUTE_LIMIT && !(is_uniform && needs_passing)) || inst.op == Op::Index {
            keeping[value] = Some(Keeping::Recompute);
            effort[value] = (cost, needs_passing);
        }
    }
    keeping
}

fn add_with_operands(
    function: &Function,
    keeping: &SecondaryMap<Value, Option<Keeping>>,
    value: Value,
    values: &mut Vec<Value>,
) {
    if function.is_literal(value) || values.contains(&value) {
        return;
    }
    if let (Some(Keeping::Recompute), Some(inst)) = (keeping[value], function.producer(value)) {
        inst.operands.iter().for_each(|&operand| add_with_operands(function, keeping, operand, values));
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
