//! The dialect of SPIR-V, and the outline of a module: what the driver can judge and change without the compiler.

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use spirv::Capability::{self, *};
use spirv::{Decoration, MAGIC_NUMBER, Op};

/// Of SPIR-V 1.
pub const MINOR_VERSIONS: RangeInclusive<u32> = 0..=4;

pub const BUILT_IN_SET: &str = "OpenCL.std";
pub const DEBUG_SET: &str = "OpenCL.DebugInfo.100";

pub const EXTENSIONS: &[&str] = &[
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_INTEL_optnone",
    "SPV_INTEL_subgroups",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_subgroup_rotate",
];

pub const CAPABILITIES: &[Capability] = &[
    Addresses,
    AtomicFloat32AddEXT,
    AtomicFloat32MinMaxEXT,
    AtomicFloat64AddEXT,
    AtomicFloat64MinMaxEXT,
    BitInstructions,
    DotProduct,
    DotProductInput4x8Bit,
    DotProductInput4x8BitPacked,
    ExpectAssumeKHR,
    Float16,
    Float16Buffer,
    Float64,
    GenericPointer,
    GroupNonUniform,
    GroupNonUniformArithmetic,
    GroupNonUniformBallot,
    GroupNonUniformClustered,
    GroupNonUniformRotateKHR,
    GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative,
    GroupNonUniformVote,
    Groups,
    Image1D,
    ImageBasic,
    ImageBuffer,
    ImageReadWrite,
    Int16,
    Int64,
    Int64Atomics,
    Int8,
    Kernel,
    Linkage,
    LiteralSampler,
    OptNoneEXT,
    Sampled1D,
    SampledBuffer,
    SubgroupBufferBlockIOINTEL,
    SubgroupDispatch,
    SubgroupImageBlockIOINTEL,
    SubgroupShuffleINTEL,
    Vector16,
];

const HEADER_WORDS: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("the bytes are not a SPIR-V module")]
    Foreign,
    #[error("the module is of SPIR-V {0}.{1}, and the device reads 1.0 to 1.{last}", last = MINOR_VERSIONS.end())]
    Version(u32, u32),
    #[error("the instruction at word {0} has no length, or runs past the end of the module")]
    Length(usize),
    #[error("the module is cut short: it lacks {0}")]
    Lacks(&'static str),
}

/// Words that divide into whole instructions.
#[derive(Clone, Debug)]
pub struct Module(Vec<u32>);

#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    /// The position of its first word in the module.
    pub start: usize,
    pub opcode: u32,
    pub operands: &'a [u32],
}

impl Instruction<'_> {
    pub fn op(&self) -> Option<Op> {
        Op::from_u32(self.opcode)
    }
}

/// A specialization constant.
#[derive(Clone, Debug)]
pub struct Setting {
    /// The size of its value.
    pub bytes: usize,
    /// Where its instruction lies in the module.
    words: Range<usize>,
}

impl Module {
    /// Reads either byte order.
    pub fn parse(bytes: &[u8]) -> Result<Self, Malformed> {
        let (words, rest) = bytes.as_chunks();
        let orders = [u32::from_le_bytes, u32::from_be_bytes];
        let read =
            orders.into_iter().find(|read| words.first().is_some_and(|&first| read(first) == MAGIC_NUMBER));
        let module = Self(words.iter().copied().map(read.ok_or(Malformed::Foreign)?).collect());
        if module.0.len() < HEADER_WORDS || !rest.is_empty() {
            return Err(Malformed::Lacks("a whole header or a whole last word"));
        }
        let (major, minor) = (module.0[1] >> 16, module.0[1] >> 8 & 0xff);
        if major != 1 || !MINOR_VERSIONS.contains(&minor) {
            return Err(Malformed::Version(major, minor));
        }
        module.check_whole().map(|()| module)
    }

    fn check_whole(&self) -> Result<(), Malformed> {
        let (mut end, mut has_model, mut is_in_function) = (HEADER_WORDS, false, false);
        let mut promised = HashSet::new();
        for instruction in self.instructions() {
            end = instruction.start + 1 + instruction.operands.len();
            match (instruction.op(), instruction.operands) {
                (Some(Op::MemoryModel), _) => has_model = true,
                (Some(Op::EntryPoint), [_, function, ..]) => _ = promised.insert(function),
                (Some(Op::Function), [_, function, ..]) => {
                    (is_in_function, _) = (true, promised.remove(function))
                }
                (Some(Op::FunctionEnd), _) => is_in_function = false,
                _ => {}
            }
        }
        match () {
            () if end < self.0.len() => Err(Malformed::Length(end)),
            () if !has_model => Err(Malformed::Lacks("OpMemoryModel")),
            () if is_in_function => Err(Malformed::Lacks("the end of a function")),
            () if !promised.is_empty() => Err(Malformed::Lacks("the function of an entry point")),
            () => Ok(()),
        }
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        let at = |start: usize| {
            let first = *self.0.get(start)?;
            let operands = self.0.get(start + 1..start + (first >> 16) as usize)?;
            Some(Instruction { start, opcode: first & 0xffff, operands })
        };
        std::iter::successors(at(HEADER_WORDS), move |last| at(last.start + 1 + last.operands.len()))
    }

    /// The specialization constants, by the id that applications use. Several may share one.
    pub fn settings(&self) -> HashMap<u32, Vec<Setting>> {
        let (mut ids, mut sizes, mut settings) =
            (HashMap::new(), HashMap::new(), HashMap::<_, Vec<_>>::new());
        for instruction @ Instruction { start, operands, .. } in self.instructions() {
            match (instruction.op(), operands) {
                (Some(Op::Decorate), &[target, decoration, id])
                    if decoration == Decoration::SpecId as u32 =>
                {
                    _ = ids.insert(target, id)
                }
                (Some(Op::GroupDecorate), [group, targets @ ..]) if let Some(&id) = ids.get(group) => {
                    ids.extend(targets.iter().map(|&target| (target, id)))
                }
                (Some(Op::TypeBool), &[ty]) => _ = sizes.insert(ty, 1),
                (Some(Op::TypeInt | Op::TypeFloat), &[ty, bits, ..]) => {
                    _ = sizes.insert(ty, bits as usize / 8)
                }
                (Some(Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse), [ty, result, ..]) => {
                    if let Some((&id, &bytes)) = ids.get(result).zip(sizes.get(ty)) {
                        settings
                            .entry(id)
                            .or_default()
                            .push(Setting { bytes, words: start..start + 1 + operands.len() });
                    }
                }
                _ => {}
            }
        }
        settings
    }

    /// Makes `value` the default of one of this module's settings.
    pub fn specialize(&mut self, setting: &Setting, value: &[u8]) {
        match &mut self.0[setting.words.clone()] {
            [first, _, _] => {
                let op = if value.iter().any(|&byte| byte != 0) {
                    Op::SpecConstantTrue
                } else {
                    Op::SpecConstantFalse
                };
                *first = *first & !0xffff | op as u32;
            }
            words => {
                for (word, bytes) in words[3..].iter_mut().zip(value.chunks(size_of::<u32>())) {
                    *word = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
                }
            }
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}
