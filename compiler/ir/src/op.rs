//! The opcode table.

use strum::{Display, EnumString};

use crate::{FunctionId, Ordering, Query, Variable};

/// An operation with its immediates. Operations on numbers work lane by lane on vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantNames)]
pub enum Op {
    /// Operands and result have one type.
    Arith(Arith),
    /// Compares two integers or two pointers.
    IntCompare(IntCondition),
    FloatCompare(FloatCondition),
    /// Converts to the type of the result.
    Convert(Conversion),
    /// `condition, if_true, if_false`. A scalar condition may choose between vectors.
    Select,
    /// `pointer, i64 bytes`.
    PtrAdd,
    /// `pointer, i32 bytes`, sign-extended. As the address of an access, it promises that the pointer is
    /// the start of an object of compact size and that the access is inside that object.
    Index,
    Address(Variable),
    /// `address`. The results have one type and come from consecutive places: a `float4` is four results.
    Load(Access),
    /// `address, values...` of one type, to consecutive places.
    Store(Access),
    /// `address, operand`; gives the old value.
    Atomic(AtomicOp, Space, Ordering),
    /// `address, expected, replacement`, on integers; gives the old value.
    CompareSwap(Space, Ordering),
    /// Orders this work-item's accesses as other work-groups see them.
    Fence(Ordering),
    Call(FunctionId),

    // The rest of a work-item module. All but `Printf` and `Segment` stand only in the entry function.
    /// An `i64` about the launch or the work-item, in a dimension from 0 to 2.
    Query(Query, u8),
    /// The scalar at this offset of the argument block.
    Argument(u32),
    /// The pointer to local memory that the argument at this offset stands for.
    LocalArgument(u32),
    /// The pointer to an image's descriptor at this offset.
    ImageArgument(u32),
    /// A pointer, into constant space, to this offset of the argument block.
    ArgumentAddress(u32),
    /// The start of the program's variables, in global space.
    Segment,
    Barrier,
    /// An `i1`: false only if no work-item returns while others of its group go on to a barrier.
    MayExitEarly,
    /// Joins the work-items that reach it together, in a sub-group of this size. Sub-groups are runs of
    /// [`Query::LinearId`].
    SubGroup(LaneOp, u8),
    /// `format, i64 slots...` as [`ferrocl_abi::Printf`] describes them; gives an `i32`.
    Printf,
    /// `condition`: true only if it holds for this work-item and all that run with it. It may be false for
    /// no reason, so both outcomes must lead to the same result. Only the SPMD passes make it.
    Unanimous,

    // The rest of a vector module.
    Splat,
    /// `vector, i32 lane`. The lane is in range.
    Extract,
    /// `vector, scalar, i32 lane`. The lane is in range.
    Insert,
    /// `left, right, pattern`. The pattern is a constant `i32` vector, as long as the result, of
    /// positions in the two vectors joined.
    Shuffle,
    /// `table, i32 positions`: the table's lane at each position, modulo its number of lanes. It has as
    /// many lanes as there are positions, or a power of two times as many.
    Permute,
    /// Folds a vector of integers with `add`, `and`, `or`, `xor`, or a minimum or maximum.
    Reduce(Arith),
    /// `address, mask`. A lane that is off touches no memory and reads zero.
    MaskedLoad,
    /// `address, mask, vector`.
    MaskedStore,
    /// `addresses, mask`. A lane that is off touches no memory and reads zero.
    Gather,
    /// `addresses, mask, vector`, lowest lane first.
    Scatter,
    /// Keeps LLVM from moving any access past it. It takes no instruction.
    CompilerFence,
    /// Offers the core to the system's other threads.
    Yield,
    /// `sink, format, slots, i32 count`: calls the driver's [`ferrocl_abi::Printf`].
    HostPrintf,
}

/// What the active work-items of a sub-group do together. The others count as an `identity`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantNames)]
pub enum LaneOp {
    Barrier,
    /// A barrier that does not wait for work-items that have given way in a loop.
    Step,
    /// `condition`; gives an `i32` with a bit for each lane in which it holds.
    Ballot,
    /// `value, i32 lane`: the value in that lane, modulo the size. An inactive lane gives some value.
    Shuffle,
    /// `value, identity, i32 cluster`: combines pairs of neighbours, then pairs of pairs, up to aligned
    /// clusters of that many lanes.
    Reduce(Arith),
    /// `value, identity`: combines the lanes before each. In turn, each lane takes in the one at distance
    /// 1, 2, 4 and so on.
    Scan(Arith),
}

impl LaneOp {
    /// Reads its name and, if it has one, that of its arithmetic.
    pub fn from_words(words: &[&str]) -> Option<Self> {
        Some(match words {
            ["barrier"] => Self::Barrier,
            ["step"] => Self::Step,
            ["ballot"] => Self::Ballot,
            ["shuffle"] => Self::Shuffle,
            ["reduce", arith] => Self::Reduce(arith.parse().ok()?),
            ["scan", arith] => Self::Scan(arith.parse().ok()?),
            _ => return None,
        })
    }
}

/// What an operation does besides giving results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The operands decide the results.
    None,
    /// It may be dropped if nothing uses it.
    Reads,
    Writes,
}

impl Op {
    pub fn effect(self) -> Effect {
        match self {
            Self::SubGroup(LaneOp::Barrier | LaneOp::Step, _) => Effect::Writes,
            Self::Load(Access { volatile: false, .. })
            | Self::MaskedLoad
            | Self::Gather
            | Self::SubGroup(..) => Effect::Reads,
            Self::Load(_)
            | Self::Store(_)
            | Self::Atomic(..)
            | Self::CompareSwap(..)
            | Self::Fence(_)
            | Self::Call(_)
            | Self::Barrier
            | Self::Printf
            | Self::MaskedStore
            | Self::Scatter
            | Self::CompilerFence
            | Self::Yield
            | Self::HostPrintf => Effect::Writes,
            _ => Effect::None,
        }
    }

    /// The address space that a work-item's access to memory goes to.
    pub fn space(self) -> Option<Space> {
        match self {
            Self::Load(access) | Self::Store(access) => Some(access.space),
            Self::Atomic(_, space, _) | Self::CompareSwap(space, _) => Some(space),
            _ => None,
        }
    }

    /// Whether it takes the divider, which is many times slower than the other units.
    pub fn is_slow(self) -> bool {
        use Arith::*;
        matches!(self, Self::Arith(SDiv | UDiv | SRem | URem | FDiv | Sqrt))
    }

    pub fn is_pure(self) -> bool {
        self.effect() == Effect::None
    }
}

macro_rules! arithmetic {
    ($($(#[$doc:meta])* $name:ident: $operands:literal $domain:ident $($commutes:ident)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, strum::VariantArray)]
        #[strum(serialize_all = "lowercase")]
        pub enum Arith {
            $($(#[$doc])* $name,)*
        }

        impl Arith {
            pub fn operand_count(self) -> usize {
                match self { $(Self::$name => $operands,)* }
            }

            pub fn is_float(self) -> bool {
                match self { $(Self::$name => arithmetic!(@$domain),)* }
            }

            pub fn commutes(self) -> bool {
                match self { $(Self::$name => arithmetic!(@$($commutes)?),)* }
            }
        }
    };
    (@float) => { true };
    (@integer) => { false };
    (@commutes) => { true };
    (@) => { false };
}

arithmetic! {
    Add: 2 integer commutes,
    Sub: 2 integer,
    Mul: 2 integer commutes,
    SMulHi: 2 integer commutes,
    UMulHi: 2 integer commutes,
    /// Division and remainder take a divisor of 0, and the -1 of `MIN / -1`, as 1.
    SDiv: 2 integer,
    UDiv: 2 integer,
    SRem: 2 integer,
    URem: 2 integer,
    And: 2 integer commutes,
    Or: 2 integer commutes,
    Xor: 2 integer commutes,
    /// Shifts count modulo the width.
    Shl: 2 integer,
    LShr: 2 integer,
    AShr: 2 integer,
    /// `high, low, count`: the upper half of the two joined and shifted left.
    FunnelLeft: 3 integer,
    /// `high, low, count`: the lower half of the two joined and shifted right.
    FunnelRight: 3 integer,
    SMin: 2 integer commutes,
    SMax: 2 integer commutes,
    UMin: 2 integer commutes,
    UMax: 2 integer commutes,
    SAddSat: 2 integer commutes,
    UAddSat: 2 integer commutes,
    SSubSat: 2 integer,
    USubSat: 2 integer,
    Abs: 1 integer,
    /// The counts give the width for 0.
    Clz: 1 integer,
    Ctz: 1 integer,
    Popcount: 1 integer,
    ByteSwap: 1 integer,
    FAdd: 2 float,
    FSub: 2 float,
    FMul: 2 float,
    FDiv: 2 float,
    Fma: 3 float,
    /// The minimum and maximum give the other operand for a NaN, and the second of two zeros.
    FMin: 2 float,
    FMax: 2 float,
    CopySign: 2 float,
    FNeg: 1 float,
    FAbs: 1 float,
    Sqrt: 1 float,
    Floor: 1 float,
    Ceil: 1 float,
    FTrunc: 1 float,
    /// To the nearest integer, ties to even.
    Rint: 1 float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum IntCondition {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl IntCondition {
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Slt => Self::Sge,
            Self::Sle => Self::Sgt,
            Self::Sgt => Self::Sle,
            Self::Sge => Self::Slt,
            Self::Ult => Self::Uge,
            Self::Ule => Self::Ugt,
            Self::Ugt => Self::Ule,
            Self::Uge => Self::Ult,
        }
    }
}

/// With a NaN, an ordered (`O`) condition is false and an unordered (`U`) one is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum FloatCondition {
    Oeq,
    One,
    Olt,
    Ole,
    Ogt,
    Oge,
    Ord,
    Ueq,
    Une,
    Ult,
    Ule,
    Ugt,
    Uge,
    Uno,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Conversion {
    Trunc,
    ZExt,
    SExt,
    /// Between floating-point types, to nearest.
    FResize,
    /// Toward zero, and by way of an `i32` to a narrower integer. Out of range it gives the least integer.
    FToS,
    /// As [`Self::FToS`], but for numbers that are not negative and go to 32 bits or more. Those saturate.
    FToU,
    SToF,
    UToF,
    /// Between types of one size in bits: `ptr` and `i64`, or a mask and an integer, lane 0 lowest.
    Bitcast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum AtomicOp {
    Swap,
    Add,
    Sub,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    /// The only one on floating-point numbers.
    FAdd,
}

impl AtomicOp {
    /// What makes the new value from the old one and the operand. A swap needs nothing.
    pub fn combiner(self) -> Option<Arith> {
        Some(match self {
            Self::Swap => return None,
            Self::Add => Arith::Add,
            Self::Sub => Arith::Sub,
            Self::And => Arith::And,
            Self::Or => Arith::Or,
            Self::Xor => Arith::Xor,
            Self::SMin => Arith::SMin,
            Self::SMax => Arith::SMax,
            Self::UMin => Arith::UMin,
            Self::UMax => Arith::UMax,
            Self::FAdd => Arith::FAdd,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Space {
    Private,
    Local,
    Global,
    /// Nothing writes it during a launch.
    Constant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// A power of two that the program says the address is a multiple of. No result may depend on that.
    pub align: u32,
    pub volatile: bool,
    /// Of an atomic load, which is also volatile. An atomic store is a swap.
    pub ordering: Option<Ordering>,
}

impl Access {
    pub const fn plain(space: Space, align: u32) -> Self {
        Self { space, align, volatile: false, ordering: None }
    }
}
