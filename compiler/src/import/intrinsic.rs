//! LLVM's intrinsic functions: each is an opcode of the small IR, is expanded, or is dropped.

use ferrocl_ir::Arith::{self, *};
use ferrocl_ir::{IntCondition, Scalar, Value};
use smallvec::smallvec;

use super::builder::SharedBuilder;
use super::function::FunctionImporter;
use super::number::{Kind, Number, Numbers};
use super::transfer::ByteSource;
use super::{Result, unsupported};
use crate::llvm;
use crate::primitive::UNWRITTEN;

impl<'m> FunctionImporter<'_, 'm> {
    /// `full_name` is what follows `llvm.`, and `kinds` are those of the result.
    pub fn intrinsic(
        &mut self,
        call: llvm::Value<'m>,
        full_name: &str,
        arguments: &[llvm::Value<'m>],
        kinds: &[Kind],
    ) -> Result<Numbers> {
        let builder = self.builder;
        // The name ends with the types that it is used at, and each of those has a digit.
        let words: Vec<_> =
            full_name.split('.').take_while(|word| !word.contains(char::is_numeric)).collect();
        let refuse = || unsupported(format!("the intrinsic `llvm.{full_name}`"));
        match words[..] {
            ["assume" | "lifetime" | "invariant" | "dbg" | "donothing" | "sideeffect" | "prefetch", ..]
            | ["stacksave" | "stackrestore"]
            | ["experimental", "noalias", ..]
            | ["var", "annotation"]
            | ["fake", "use"] => self.zeros(call.ty()),
            ["expect" | "annotation" | "canonicalize", ..]
            | ["ptr", "annotation"]
            | ["arithmetic", "fence"]
            | ["launder" | "strip", "invariant", "group"] => self.operand(arguments[0]),
            ["memset"] if arguments[1].is_call() && arguments[1].callee().name() == UNWRITTEN => {
                Ok(Numbers::new())
            }
            [name @ ("memcpy" | "memmove" | "memset")] | [name @ ("memcpy" | "memset"), "inline"] => {
                self.memory_intrinsic(call, name, arguments)
            }
            ["vector", "reduce", name] => {
                let lanes = self.operands(arguments)?;
                let step =
                    |left: Number, right| lane(builder, reduction_step(name), &[&left, right], kinds[0]);
                lanes[1..]
                    .iter()
                    .try_fold(lanes[0].clone(), step)
                    .map_or_else(refuse, |total| Ok(smallvec![total]))
            }
            [_, "with", "overflow"] | ["frexp" | "modf"] => {
                let pairs: Option<Vec<_>> = self.lanewise(arguments, |operands| {
                    pair(builder, words[0], operands, kinds[kinds.len() - 1])
                })?;
                let Some(pairs) = pairs else { return refuse() };
                let (mut first, second): (Numbers, Numbers) = pairs.into_iter().unzip();
                first.extend(second);
                Ok(first)
            }
            _ if kinds.is_empty() || arguments.is_empty() => refuse(),
            _ => {
                let name = words.join(".");
                let lanes: Option<Numbers> =
                    self.lanewise(arguments, |operands| lane(builder, &name, operands, kinds[0]))?;
                lanes.map_or_else(refuse, Ok)
            }
        }
    }

    fn memory_intrinsic(
        &mut self,
        call: llvm::Value<'m>,
        name: &str,
        arguments: &[llvm::Value<'m>],
    ) -> Result<Numbers> {
        let volatile = !arguments[3].is_zero();
        let mut place = |index: u32| {
            let align = call.attribute(llvm::Place::Parameter(index), "align");
            self.place(arguments[index as usize], align.map_or(1, |align| align.number() as u32), volatile)
        };
        let destination = place(0)?;
        let source = match name {
            "memcpy" => ByteSource::Copy(place(1)?),
            "memmove" => ByteSource::Move(place(1)?),
            _ => ByteSource::Fill(self.scalar(arguments[1])?.value()),
        };
        let length = match arguments[2].words() {
            Some(words) => self.builder.constant(Scalar::I64, words[0]),
            None => self.builder.fit(self.scalar(arguments[2])?.value(), Scalar::I64),
        };
        self.builder.transfer(destination, source, length);
        Ok(Numbers::new())
    }
}

/// The name under which [`lane`] knows one step of a reduction.
fn reduction_step(name: &str) -> &str {
    match name {
        "fmin" => "minnum",
        "fmax" => "maxnum",
        "fminimum" => "minimum",
        "fmaximum" => "maximum",
        other => other,
    }
}

fn opcode(name: &str) -> Option<Arith> {
    Some(match name {
        "fshl" => FunnelLeft,
        "fshr" => FunnelRight,
        "sadd.sat" => SAddSat,
        "uadd.sat" => UAddSat,
        "ssub.sat" => SSubSat,
        "usub.sat" => USubSat,
        "ctlz" => Clz,
        "cttz" => Ctz,
        "ctpop" => Popcount,
        "bswap" => ByteSwap,
        "minnum" => FMin,
        "maxnum" => FMax,
        "trunc" => FTrunc,
        "nearbyint" | "roundeven" => Rint,
        // The others that both have are spelled alike.
        other => return other.parse().ok(),
    })
}

/// One lane of an intrinsic with one result, which has this kind.
fn lane(builder: &SharedBuilder, name: &str, operands: &[&Number], kind: Kind) -> Option<Number> {
    if let Some(arith) = opcode(name) {
        return Some(builder.compute(arith, &operands[..arith.operand_count()]));
    }
    let value = |index: usize| operands[index].value();
    let three_way = |less, greater| {
        let test = |condition| builder.number(builder.compare_numbers(condition, operands[0], operands[1]));
        let [less, greater] =
            [less, greater].map(|condition| builder.resize(&test(condition), kind.bits, false));
        builder.compute(Sub, &[&greater, &less])
    };
    Some(match name {
        "bitreverse" => builder.reverse_bits(operands[0]),
        "scmp" => three_way(IntCondition::Slt, IntCondition::Sgt),
        "ucmp" => three_way(IntCondition::Ult, IntCondition::Ugt),
        "ptrmask" => builder
            .number(builder.bitcast(builder.arith(And, &[builder.bits_of(value(0)), value(1)]), kind.scalar)),
        "fptosi.sat" | "fptoui.sat" => builder.float_to_clamped_integer(value(0), name == "fptosi.sat", kind),
        "lrint" | "llrint" => builder.float_to_integer(builder.arith(Rint, &[value(0)]), true, kind),
        "lround" | "llround" => builder.float_to_integer(builder.round(value(0)), true, kind),
        "ldexp" if operands[1].kind.bits <= 32 => {
            builder.number(builder.ldexp(value(0), builder.resize(operands[1], 32, true).value()))
        }
        _ => builder.number(float_lane(builder, name, &value)?),
    })
}

fn float_lane(builder: &SharedBuilder, name: &str, value: &dyn Fn(usize) -> Value) -> Option<Value> {
    Some(match name {
        "fmuladd" => builder.arith(FAdd, &[builder.arith(FMul, &[value(0), value(1)]), value(2)]),
        "round" => builder.round(value(0)),
        "minimum" => builder.propagating_extreme(FMin, value(0), value(1)),
        "maximum" => builder.propagating_extreme(FMax, value(0), value(1)),
        "minimumnum" => builder.ordered_extreme(FMin, value(0), value(1)),
        "maximumnum" => builder.ordered_extreme(FMax, value(0), value(1)),
        "is.fpclass" => builder.is_in_classes(value(0), builder.as_constant(value(1))?),
        _ => return None,
    })
}

/// One lane of an intrinsic with two results, of which the second has this kind.
fn pair(builder: &SharedBuilder, name: &str, operands: &[&Number], kind: Kind) -> Option<(Number, Number)> {
    Some(match name {
        "frexp" => {
            let (fraction, exponent) = builder.frexp(operands[0].value());
            (builder.number(fraction), builder.resize(&builder.number(exponent), kind.bits, true))
        }
        "modf" => {
            let (fraction, whole) = builder.modf(operands[0].value());
            (builder.number(fraction), builder.number(whole))
        }
        _ => {
            let (sign, arith) = name.split_at(1);
            let (result, overflow) =
                builder.overflowing(arith.parse().ok()?, sign == "s", operands[0], operands[1]);
            (result, builder.number(overflow))
        }
    })
}
