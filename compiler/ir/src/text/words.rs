//! The spelling of types, operations and numbers, in both directions. Each is one word.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use crate::eval::{float_bits, float_value};
use crate::{Access, FunctionId, LaneOp, Op, Ordering, Scalar, Type, Variable};

/// Far more than any gang has, and few enough that a list of lanes is cheap.
const MAX_LANES: u32 = 1 << 16;

/// The operations that have no immediates.
const PLAIN_OPS: [(Op, &str); 20] = [
    (Op::Segment, "segment"),
    (Op::Select, "select"),
    (Op::PtrAdd, "ptr_add"),
    (Op::Index, "index"),
    (Op::Barrier, "barrier"),
    (Op::MayExitEarly, "may_exit_early"),
    (Op::Printf, "printf"),
    (Op::Splat, "splat"),
    (Op::Extract, "extract"),
    (Op::Insert, "insert"),
    (Op::Shuffle, "shuffle"),
    (Op::Unanimous, "unanimous"),
    (Op::Permute, "permute"),
    (Op::MaskedLoad, "masked_load"),
    (Op::MaskedStore, "masked_store"),
    (Op::Gather, "gather"),
    (Op::Scatter, "scatter"),
    (Op::CompilerFence, "compiler_fence"),
    (Op::Yield, "yield"),
    (Op::HostPrintf, "host_printf"),
];

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.lanes {
            1 => write!(f, "{}", self.scalar),
            lanes => write!(f, "{}x{lanes}", self.scalar),
        }
    }
}

pub(super) fn parse_type(word: &str) -> Option<Type> {
    let (scalar, lanes) = word.split_once('x').unwrap_or((word, "1"));
    let lanes = lanes.parse().ok().filter(|lanes| (1..=MAX_LANES).contains(lanes))?;
    Some(Scalar::from_str(scalar).ok()?.by(lanes))
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}.align{}", self.space, self.align)?;
        match self.ordering {
            Some(ordering) => write!(f, ".{ordering}"),
            None => f.write_str(if self.volatile { ".volatile" } else { "" }),
        }
    }
}

fn parse_access(parts: &[&str]) -> Option<Access> {
    let [space, align, manner @ ..] = parts else { return None };
    let ordering = if let [] | ["volatile"] = manner { None } else { Some(parse_ordering(manner)?) };
    Some(Access {
        space: space.parse().ok()?,
        align: numbered("align", align)?,
        volatile: !manner.is_empty(),
        ordering,
    })
}

impl Display for Ordering {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.order, self.scope)
    }
}

fn parse_ordering(parts: &[&str]) -> Option<Ordering> {
    let [order, scope] = parts else { return None };
    Some(Ordering { order: order.parse().ok()?, scope: scope.parse().ok()? })
}

impl Display for LaneOp {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Barrier => f.write_str("barrier"),
            Self::Step => f.write_str("step"),
            Self::Ballot => f.write_str("ballot"),
            Self::Shuffle => f.write_str("shuffle"),
            Self::Reduce(arith) => write!(f, "reduce.{arith}"),
            Self::Scan(arith) => write!(f, "scan.{arith}"),
        }
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Arith(arith) => write!(f, "{arith}"),
            Self::IntCompare(condition) => write!(f, "icmp.{condition}"),
            Self::FloatCompare(condition) => write!(f, "fcmp.{condition}"),
            Self::Convert(conversion) => write!(f, "{conversion}"),
            Self::Address(variable) => write!(f, "address.{variable}"),
            Self::Load(access) => write!(f, "load.{access}"),
            Self::Store(access) => write!(f, "store.{access}"),
            Self::Atomic(atomic, space, ordering) => write!(f, "atomic.{atomic}.{space}.{ordering}"),
            Self::CompareSwap(space, ordering) => write!(f, "compare_swap.{space}.{ordering}"),
            Self::Fence(ordering) => write!(f, "fence.{ordering}"),
            Self::Call(callee) => write!(f, "call.{callee}"),
            Self::Query(query, dimension) => write!(f, "{query}.{dimension}"),
            Self::Argument(offset) => write!(f, "argument.{offset}"),
            Self::ImageArgument(offset) => write!(f, "image_argument.{offset}"),
            Self::LocalArgument(offset) => write!(f, "local_argument.{offset}"),
            Self::ArgumentAddress(offset) => write!(f, "argument_address.{offset}"),
            Self::SubGroup(op, size) => write!(f, "sub_group.{size}.{op}"),
            Self::Reduce(arith) => write!(f, "reduce.{arith}"),
            _ => match PLAIN_OPS.iter().find(|(op, _)| op == self) {
                Some((_, word)) => f.write_str(word),
                None => write!(f, "{self:?}"),
            },
        }
    }
}

pub(super) fn parse_op(word: &str) -> Option<Op> {
    let parts: Vec<&str> = word.split('.').collect();
    Some(match parts[..] {
        [_] => (PLAIN_OPS.iter().find_map(|&(op, name)| (name == word).then_some(op)))
            .or_else(|| word.parse().ok().map(Op::Arith))
            .or_else(|| word.parse().ok().map(Op::Convert))?,
        ["icmp", condition] => Op::IntCompare(condition.parse().ok()?),
        ["fcmp", condition] => Op::FloatCompare(condition.parse().ok()?),
        ["address", variable] => Op::Address(parse_variable(variable)?),
        ["load", ..] => Op::Load(parse_access(&parts[1..])?),
        ["store", ..] => Op::Store(parse_access(&parts[1..])?),
        ["atomic", atomic, space, ..] => {
            Op::Atomic(atomic.parse().ok()?, space.parse().ok()?, parse_ordering(&parts[3..])?)
        }
        ["compare_swap", space, ..] => Op::CompareSwap(space.parse().ok()?, parse_ordering(&parts[2..])?),
        ["fence", ..] => Op::Fence(parse_ordering(&parts[1..])?),
        ["call", callee] => Op::Call(FunctionId::from_u32(numbered("f", callee)?)),
        ["argument", offset] => Op::Argument(offset.parse().ok()?),
        ["image_argument", offset] => Op::ImageArgument(offset.parse().ok()?),
        ["local_argument", offset] => Op::LocalArgument(offset.parse().ok()?),
        ["argument_address", offset] => Op::ArgumentAddress(offset.parse().ok()?),
        ["sub_group", size, ..] => Op::SubGroup(LaneOp::from_words(&parts[2..])?, size.parse().ok()?),
        ["reduce", arith] => Op::Reduce(arith.parse().ok()?),
        [query, dimension] => Op::Query(query.parse().ok()?, dimension.parse().ok()?),
        _ => return None,
    })
}

pub(super) fn parse_variable(word: &str) -> Option<Variable> {
    numbered("var", word).map(Variable::from_u32)
}

/// The number after a prefix. Entities reserve the largest one.
fn numbered(prefix: &str, word: &str) -> Option<u32> {
    word.strip_prefix(prefix)?.parse().ok().filter(|&number| number != u32::MAX)
}

/// A word that [`parse_number`] turns back into these bits.
pub fn number_text(ty: Scalar, bits: u64) -> String {
    match ty {
        Scalar::I1 => bits.to_string(),
        _ if !ty.is_float() => ty.sign_extend(bits).to_string(),
        _ if float_value(ty, bits).is_nan() => format!("{bits:#x}"),
        Scalar::F64 => format!("{:?}", float_value(ty, bits)),
        _ => format!("{:?}", float_value(ty, bits) as f32),
    }
}

/// The bits of a number. An integer may be signed or unsigned, but must fit its type.
pub fn parse_number(ty: Scalar, word: &str) -> Option<u64> {
    let fits = |bits: &u64| ty.truncate(*bits) == *bits;
    if let Some(digits) = word.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().filter(fits);
    }
    match ty {
        Scalar::F32 => word.parse().ok().map(|value: f32| value.to_bits().into()),
        Scalar::F16 | Scalar::F64 => word.parse().ok().map(|value| float_bits(ty, value)),
        _ if word.starts_with('-') => {
            let value: i64 = word.parse().ok()?;
            (ty.sign_extend(value as u64) == value).then(|| ty.truncate(value as u64))
        }
        _ => word.parse().ok().filter(fits),
    }
}
