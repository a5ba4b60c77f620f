//! The checks on one instruction: where it may stand, its immediates and its types.

use ferrocl_abi::signature::SUB_GROUP_SIZES;

use super::{Check, Stage, ensure};
use crate::Scalar::{F32, F64, I1, I32, I64, Ptr};
use crate::{
    Arith, AtomicOp, Conversion, Function, FunctionId, InstData, LaneOp, Module, Op, Query, Space, Type,
};

const POINTER: Type = Type { scalar: Ptr, lanes: 1 };
const INT: Type = Type { scalar: I32, lanes: 1 };
const LONG: Type = Type { scalar: I64, lanes: 1 };

pub(super) fn check(module: &Module, id: FunctionId, inst: &InstData, stage: Stage) -> Check {
    check_place(inst.op, id, stage)?;
    check_immediates(module, inst.op, stage)?;
    let function = &module.functions[id];
    let (mut operands, results) = (function.types_of(&inst.operands), function.types_of(&inst.results));
    if stage == Stage::Lowering && inst.op.space() == Some(Space::Private) && operands.first() == Some(&INT) {
        operands[0] = POINTER;
    }
    ensure!(
        fits(module, inst.op, &operands, &results),
        "this operation does not take {} to {}",
        list(&operands),
        list(&results)
    );
    check_positions(function, inst)
}

pub(super) fn list(types: &[Type]) -> String {
    format!("({})", types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
}

fn check_place(op: Op, id: FunctionId, stage: Stage) -> Check {
    use Op::*;
    match op {
        Query(..) | Argument(_) | ImageArgument(_) | LocalArgument(_) | ArgumentAddress(_) | Barrier
        | MayExitEarly | SubGroup(..) | Segment | Printf => {
            ensure!(stage != Stage::Vector, "only a work-item module has this operation");
            ensure!(
                matches!(op, Segment | Printf) || id == Module::ENTRY,
                "only the entry has this operation"
            );
        }
        Unanimous => ensure!(stage == Stage::Lowering, "this operation stands only between the SPMD passes"),
        Splat | Extract | Insert | Shuffle | Permute | Reduce(_) | MaskedLoad | MaskedStore | Gather
        | Scatter | CompilerFence | Yield | HostPrintf => {
            ensure!(stage == Stage::Vector, "only a vector module has this operation")
        }
        Arith(_) | IntCompare(_) | FloatCompare(_) | Convert(_) | Select | PtrAdd | Index | Address(_)
        | Load(_) | Store(_) | Atomic(..) | CompareSwap(..) | Fence(_) | Call(_) => {}
    }
    Ok(())
}

fn check_immediates(module: &Module, op: Op, stage: Stage) -> Check {
    match op {
        Op::Address(variable) => {
            let data = module.variables.get(variable).ok_or("there is no such variable")?;
            let allowed = stage != Stage::Vector || data.space == Space::Constant;
            ensure!(allowed, "a vector module addresses only constant variables");
        }
        Op::Load(access) | Op::Store(access) => {
            ensure!(access.align.is_power_of_two(), "the alignment is not a power of two");
            ensure!(
                access.ordering.is_none() || (op == Op::Load(access) && access.volatile),
                "only a volatile load has an ordering"
            );
            ensure!(
                op == Op::Load(access) || access.space != Space::Constant,
                "nothing writes constant space"
            );
        }
        Op::Atomic(_, space, _) | Op::CompareSwap(space, _) => {
            ensure!(space != Space::Constant, "nothing writes constant space");
            ensure!(space != Space::Private, "nobody else reaches private memory");
            ensure!(
                space == Space::Global || stage != Stage::Vector,
                "only global memory needs a locked access"
            );
        }
        Op::Call(callee) => ensure!(module.functions.is_valid(callee), "there is no such function"),
        Op::Query(query, dimension) => {
            ensure!(
                dimension < if matches!(query, Query::WorkDim | Query::LinearId) { 1 } else { 3 },
                "there is no such dimension"
            );
        }
        Op::SubGroup(_, size) => {
            ensure!(SUB_GROUP_SIZES.contains(&size.into()), "no sub-group has this size")
        }
        Op::Reduce(arith) => {
            use Arith::*;
            ensure!(matches!(arith, Add | And | Or | Xor | SMin | SMax | UMin | UMax), "this does not fold");
        }
        _ => {}
    }
    Ok(())
}

fn fits(module: &Module, op: Op, operands: &[Type], results: &[Type]) -> bool {
    let storable = |ty: Type| ty.scalar != I1;
    let run = |types: &[Type]| {
        types.first().is_some_and(|&first| storable(first) && types.iter().all(|&ty| ty == first))
    };
    let atomic = |ty: Type| storable(ty) && !ty.is_vector() && ty.scalar.is_integer();
    let masks = |mask: Type, vector: Type| mask == vector.with(I1) && storable(vector);
    match (op, operands, results) {
        (Op::Arith(arith), _, &[ty]) => {
            let in_domain = if arith.is_float() { ty.scalar.is_float() } else { ty.scalar.is_integer() };
            in_domain
                && operands.len() == arith.operand_count()
                && operands.iter().all(|&operand| operand == ty)
        }
        (Op::IntCompare(_), &[a, b], &[mask]) => a == b && !a.scalar.is_float() && mask == a.with(I1),
        (Op::FloatCompare(_), &[a, b], &[mask]) => a == b && a.scalar.is_float() && mask == a.with(I1),
        (Op::Convert(conversion), &[from], &[to]) => converts(conversion, from, to),
        (Op::Select, &[condition, a, b], &[ty]) => {
            (condition == I1.into() || condition == ty.with(I1)) && a == ty && b == ty
        }
        (Op::PtrAdd, &[base, bytes], &[ty]) => ty.scalar == Ptr && base == ty && bytes == ty.with(I64),
        (Op::Index, &[base, bytes], &[ty]) => ty.scalar == Ptr && base == ty && bytes == ty.with(I32),
        (
            Op::Address(_)
            | Op::Segment
            | Op::ImageArgument(_)
            | Op::LocalArgument(_)
            | Op::ArgumentAddress(_),
            [],
            [POINTER],
        ) => true,
        (Op::Load(_), [POINTER], values) | (Op::Store(_), [POINTER, values @ ..], []) => run(values),
        (Op::Atomic(AtomicOp::FAdd, ..), &[POINTER, operand], &[ty]) => {
            operand == ty && !ty.is_vector() && matches!(ty.scalar, F32 | F64)
        }
        (Op::Atomic(..), &[POINTER, operand], &[ty]) => operand == ty && atomic(ty),
        (Op::CompareSwap(..), &[POINTER, expected, new], &[ty]) => expected == ty && new == ty && atomic(ty),
        (Op::Fence(_) | Op::CompilerFence | Op::Yield, [], [])
        | (Op::Barrier | Op::SubGroup(LaneOp::Barrier | LaneOp::Step, _), [], []) => true,
        (Op::MayExitEarly, [], &[ty]) => ty == I1.into(),
        (Op::Unanimous, &[condition], &[ty]) => condition == ty && ty == I1.into(),
        (Op::SubGroup(LaneOp::Ballot, _), &[condition], [INT]) => condition == I1.into(),
        (Op::SubGroup(LaneOp::Shuffle, _), &[value, INT], &[ty]) => value == ty && storable(ty),
        (Op::SubGroup(LaneOp::Reduce(arith), _), &[value, identity, INT], _)
        | (Op::SubGroup(LaneOp::Scan(arith), _), &[value, identity], _) => {
            storable(value) && fits(module, Op::Arith(arith), &[value, identity], results)
        }
        (Op::Call(callee), _, _) => {
            let callee = &module.functions[callee];
            callee.types_of(callee.parameters())[..] == *operands && callee.returns == results
        }
        (Op::Query(..), [], [LONG]) => true,
        (Op::Argument(_), [], &[ty]) => storable(ty),
        (Op::Printf, [POINTER, slots @ ..], [INT]) => slots.iter().all(|&slot| slot == LONG),
        (Op::Splat, &[scalar], &[vector])
        | (Op::Extract, &[vector, INT], &[scalar])
        | (Op::Reduce(_), &[vector], &[scalar]) => {
            let in_domain = !matches!(op, Op::Reduce(_)) || scalar.scalar.is_integer();
            in_domain && vector.is_vector() && scalar == vector.scalar.into()
        }
        (Op::Insert, &[vector, scalar, INT], &[ty]) => {
            ty.is_vector() && vector == ty && scalar == ty.scalar.into()
        }
        (Op::Shuffle, &[left, right, pattern], &[ty]) => {
            left == right
                && left.is_vector()
                && ty.is_vector()
                && ty.scalar == left.scalar
                && pattern == ty.with(I32)
        }
        (Op::Permute, &[vector, positions], &[ty]) => {
            let is_multiple =
                vector.lanes.is_multiple_of(ty.lanes) && (vector.lanes / ty.lanes).is_power_of_two();
            ty.is_vector() && is_multiple && vector.scalar == ty.scalar && positions == ty.with(I32)
        }
        (Op::MaskedLoad, &[POINTER, mask], &[vector]) | (Op::MaskedStore, &[POINTER, mask, vector], []) => {
            masks(mask, vector)
        }
        (Op::Gather, &[addresses, mask], &[vector]) | (Op::Scatter, &[addresses, mask, vector], []) => {
            addresses == vector.with(Ptr) && masks(mask, vector)
        }
        (Op::HostPrintf, [POINTER, POINTER, POINTER, INT], [INT]) => true,
        _ => false,
    }
}

fn converts(conversion: Conversion, from: Type, to: Type) -> bool {
    let (a, b) = (from.scalar, to.scalar);
    let lane_by_lane = match conversion {
        Conversion::Bitcast => {
            let size = |ty: Type| u64::from(ty.scalar.bits()) * u64::from(ty.lanes);
            let pointers_stay_whole =
                (a != Ptr || matches!(b, Ptr | I64)) && (b != Ptr || matches!(a, Ptr | I64));
            return size(from) == size(to) && pointers_stay_whole;
        }
        Conversion::Trunc => a.is_integer() && b.is_integer() && a.bits() > b.bits(),
        Conversion::ZExt | Conversion::SExt => a.is_integer() && b.is_integer() && a.bits() < b.bits(),
        Conversion::FResize => a.is_float() && b.is_float() && a != b,
        Conversion::FToS | Conversion::FToU => a.is_float() && b.is_integer(),
        Conversion::SToF | Conversion::UToF => a.is_integer() && b.is_float(),
    };
    lane_by_lane && from.lanes == to.lanes
}

/// Checks the lane numbers that are constants, in an instruction whose types are right.
fn check_positions(function: &Function, inst: &InstData) -> Check {
    let (Op::Extract | Op::Insert | Op::Shuffle, &[vector, .., positions]) = (inst.op, &inst.operands[..])
    else {
        return Ok(());
    };
    let is_shuffle = inst.op == Op::Shuffle;
    let limit = u64::from(function.type_of(vector).lanes) * if is_shuffle { 2 } else { 1 };
    match function.as_lanes(positions) {
        Some(lanes) => ensure!(lanes.iter().all(|&lane| lane < limit), "a lane is not below {limit}"),
        None => ensure!(!is_shuffle, "the pattern is not a constant"),
    }
    Ok(())
}
