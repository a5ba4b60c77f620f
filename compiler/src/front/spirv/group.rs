//! What work-groups and sub-groups do together.

use spirv::{GroupOperation, Op, Scope};

use super::extended::width_suffix;
use super::types::{Form, Type};
use super::value::Value;
use super::{Operands, Reader, Result, unsupported};

/// The last word of a reduction's or a scan's name, the sign of its integers, and whether all lanes take part.
fn arithmetic(op: Op) -> Option<(&'static str, &'static str, bool)> {
    Some(match op {
        Op::GroupIAdd | Op::GroupFAdd => ("add", "su", true),
        Op::GroupSMin | Op::GroupFMin => ("min", "su", true),
        Op::GroupSMax | Op::GroupFMax => ("max", "su", true),
        Op::GroupUMin => ("min", "u", true),
        Op::GroupUMax => ("max", "u", true),
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => ("add", "su", false),
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => ("mul", "su", false),
        Op::GroupNonUniformSMin | Op::GroupNonUniformFMin => ("min", "su", false),
        Op::GroupNonUniformSMax | Op::GroupNonUniformFMax => ("max", "su", false),
        Op::GroupNonUniformUMin => ("min", "u", false),
        Op::GroupNonUniformUMax => ("max", "u", false),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => ("and", "su", false),
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => ("or", "su", false),
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => ("xor", "su", false),
        _ => return None,
    })
}

/// The rest of the name of an operation that takes only values, and their signs.
fn exchange(op: Op) -> Option<(&'static str, &'static str)> {
    Some(match op {
        Op::GroupAll => ("all", "s"),
        Op::GroupAny => ("any", "s"),
        Op::GroupBroadcast => ("broadcast", "su"),
        Op::GroupNonUniformElect => ("elect", "s"),
        Op::GroupNonUniformAll => ("non_uniform_all", "s"),
        Op::GroupNonUniformAny => ("non_uniform_any", "s"),
        Op::GroupNonUniformAllEqual => ("non_uniform_all_equal", "s"),
        Op::GroupNonUniformBroadcast => ("non_uniform_broadcast", "su"),
        Op::GroupNonUniformBroadcastFirst => ("broadcast_first", "s"),
        Op::GroupNonUniformBallot => ("ballot", "s"),
        Op::GroupNonUniformInverseBallot => ("inverse_ballot", "u"),
        Op::GroupNonUniformBallotBitExtract => ("ballot_bit_extract", "u"),
        Op::GroupNonUniformBallotFindLSB => ("ballot_find_lsb", "u"),
        Op::GroupNonUniformBallotFindMSB => ("ballot_find_msb", "u"),
        Op::GroupNonUniformShuffle => ("shuffle", "su"),
        Op::GroupNonUniformShuffleXor => ("shuffle_xor", "su"),
        Op::GroupNonUniformShuffleUp => ("shuffle_up", "su"),
        Op::GroupNonUniformShuffleDown => ("shuffle_down", "su"),
        Op::GroupNonUniformRotateKHR => ("rotate", "ssu"),
        _ => return None,
    })
}

impl Reader<'_> {
    fn is_sub_group(&mut self, operands: &mut Operands) -> Result<bool> {
        match Scope::from_u32(self.literal(operands.word()?)? as u32) {
            Some(Scope::Workgroup) => Ok(false),
            Some(Scope::Subgroup) => Ok(true),
            other => unsupported(format_args!("the scope {other:?} here")),
        }
    }

    pub fn group(&mut self, op: Op, ty: &Type, operands: &mut Operands) -> Result<Option<Value>> {
        if op == Op::GroupAsyncCopy {
            if self.is_sub_group(operands)? {
                return unsupported(format_args!("copies by sub-groups"));
            }
            let arguments = self.all(operands.rest())?;
            return self.built_in("async_work_group_strided_copy", "sSu", &arguments, ty).map(Some);
        }
        if arithmetic(op).is_none() && exchange(op).is_none() && op != Op::GroupNonUniformBallotBitCount {
            return Ok(None);
        }
        let is_sub_group = self.is_sub_group(operands)?;
        let (name, signs) = group_function(op, operands)?;
        let mut arguments = self.all(operands.rest())?;
        // The ids that follow the value are separate numbers in OpenCL C.
        let ids = self.components(&arguments.split_off(arguments.len().min(1)))?;
        for id in ids {
            arguments.push(self.resize(&id, &Type::integer(if is_sub_group { 32 } else { 64 }), false)?);
        }
        let name = format!("{}_group_{name}", if is_sub_group { "sub" } else { "work" });
        let call = |reader: &mut Self, arguments, ty| {
            reader.with_integers_for_conditions(&name, signs, arguments, ty)
        };
        if name.contains("ballot") {
            return call(self, arguments, ty).map(Some);
        }
        // SPIR-V allows vectors where OpenCL C has only scalars.
        let results =
            self.for_each_component(&arguments, 1, |reader, lane| call(reader, lane, ty.scalar()))?;
        match op {
            Op::GroupNonUniformAllEqual => {
                results.iter().try_fold(Value::splat(ty, 1), |all, one| self.binary("and", &all, one))
            }
            _ => self.join(ty, &results),
        }
        .map(Some)
    }

    fn with_integers_for_conditions(
        &mut self,
        name: &str,
        signs: &str,
        mut arguments: Vec<Value>,
        ty: &Type,
    ) -> Result<Value> {
        for condition in arguments.iter_mut().filter(|argument| matches!(argument.ty.form, Form::Bool)) {
            *condition = self.cast("zext", condition, &Type::integer(32))?;
        }
        match ty.form {
            Form::Bool => self
                .built_in(name, signs, &arguments, &Type::integer(32))
                .and_then(|answer| self.is_nonzero(&answer)),
            _ => self.built_in(name, signs, &arguments, ty),
        }
    }

    pub fn barrier(&mut self, op: Op, operands: &mut Operands) -> Result<()> {
        let void = Type::void();
        let is_sub_group = (op != Op::MemoryBarrier).then(|| self.is_sub_group(operands)).transpose()?;
        if op != Op::GroupWaitEvents {
            let [scope, semantics] = self.several(operands)?;
            let arguments = [
                self.resize(&scope, &Type::integer(32), false)?,
                self.resize(&semantics, &Type::integer(32), false)?,
            ];
            self.call_plain("__ferrocl_memory_barrier", &arguments, &void)?;
        }
        let Some(is_sub_group) = is_sub_group else { return Ok(()) };
        self.built_in(
            if is_sub_group { "sub_group_barrier" } else { "barrier" },
            "u",
            &[Value::int(0)],
            &void,
        )
        .map(drop)
    }

    /// The instructions of `SPV_INTEL_subgroups`.
    pub fn intel(&mut self, op: Op, ty: &Type, operands: &mut Operands) -> Result<Option<Value>> {
        let (name, signs) = match op {
            Op::SubgroupShuffleINTEL => ("shuffle", "u"),
            Op::SubgroupShuffleXorINTEL => ("shuffle_xor", "u"),
            Op::SubgroupShuffleUpINTEL => ("shuffle_up", "u"),
            Op::SubgroupShuffleDownINTEL => ("shuffle_down", "u"),
            Op::SubgroupBlockReadINTEL => ("block_read", "U"),
            Op::SubgroupImageBlockReadINTEL => ("block_read", "s"),
            Op::SubgroupBlockWriteINTEL => ("block_write", "u"),
            Op::SubgroupImageBlockWriteINTEL => ("block_write", "ssu"),
            _ => return Ok(None),
        };
        let arguments = self.all(operands.rest())?;
        if name.starts_with("shuffle") {
            let name = format!("intel_sub_group_{name}");
            let shuffle = |reader: &mut Self, lane: Vec<_>| reader.built_in(&name, signs, &lane, ty.scalar());
            let results = self.for_each_component(&arguments, arguments.len().saturating_sub(1), shuffle)?;
            return self.join(ty, &results).map(Some);
        }
        let rows = match (name, arguments.last()) {
            ("block_read", _) => width_suffix(ty),
            ("block_write", Some(data)) => width_suffix(&data.ty),
            _ => String::new(),
        };
        self.built_in(&format!("intel_sub_group_{name}{rows}"), signs, &arguments, ty).map(Some)
    }
}

/// The name of the built-in, after that of its scope, and the signs of its arguments.
fn group_function(op: Op, operands: &mut Operands) -> Result<(String, &'static str)> {
    if let Some((name, signs)) = exchange(op) {
        let is_clustered = op == Op::GroupNonUniformRotateKHR && operands.rest().len() > 2;
        return Ok((if is_clustered { format!("clustered_{name}") } else { name.into() }, signs));
    }
    let (kind, of_ballot) = match operands.choice(GroupOperation::from_u32)? {
        GroupOperation::Reduce => ("reduce", "bit_count"),
        GroupOperation::InclusiveScan => ("scan_inclusive", "inclusive_scan"),
        GroupOperation::ExclusiveScan => ("scan_exclusive", "exclusive_scan"),
        GroupOperation::ClusteredReduce => ("clustered_reduce", "clusters"),
        other => return unsupported(other),
    };
    Ok(match arithmetic(op) {
        None => (format!("ballot_{of_ballot}"), "u"),
        Some((word, signs, is_uniform)) if is_uniform || kind == "clustered_reduce" => {
            (format!("{kind}_{word}"), signs)
        }
        Some((word, signs, _)) => (format!("non_uniform_{kind}_{word}"), signs),
    })
}
