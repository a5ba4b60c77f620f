//! Calls that stayed calls. A callee is vectorized for one register, once for each way that it is called.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, SecondaryMap};
use ferrocl_abi::facts::Facts;

use super::{Start, Vectorized, Vectorizer};
use crate::build::Builder;
use crate::spmd::gang::Gang;
use crate::spmd::kernel::{Callees, CutKernel};
use crate::spmd::launch::{Context, ScratchLayout};
use crate::spmd::remark::Remark;
use crate::spmd::shape::{Shape, Stride};
use crate::spmd::uniformity::{Scope, Speculation, Uniformity};
use crate::target::Target;
use crate::transform::canonical::Canonical;
use crate::{Function, FunctionId, InstData, Op, Scalar, Terminator, Type, Value, Values};

/// After this many versions of a function, the next one serves every call.
const MAX_VERSIONS: usize = 2;

/// What all the functions of one kernel share while they are vectorized.
pub struct ModuleState<'p> {
    pub facts: &'p Facts,
    pub target: Target,
    pub layout: ScratchLayout,
    /// The size of one work-item's frame.
    pub frame_bytes: u64,
    sources: &'p Callees,
    /// The functions that follow the entry in the vector module.
    pub callees: Vec<Function>,
    versions: SecondaryMap<FunctionId, Vec<(Convention, FunctionId)>>,
    /// Present while somebody wants them.
    pub remarks: Option<BTreeSet<Remark>>,
}

/// A version takes the context, the frames, the mask if it has one, and a scalar or vector for each argument.
#[derive(Clone)]
struct Convention {
    is_masked: bool,
    is_uniform: Vec<bool>,
}

impl Convention {
    /// A mask costs little, so it is worth no version of its own.
    fn serves(&self, call: &Self) -> bool {
        self.is_masked >= call.is_masked
            && self.is_uniform.iter().zip(&call.is_uniform).all(|(taken, given)| taken <= given)
    }
}

impl<'p> ModuleState<'p> {
    pub fn new(kernel: &'p CutKernel, layout: ScratchLayout, facts: &'p Facts, target: Target) -> Self {
        Self {
            facts,
            target,
            layout,
            frame_bytes: kernel.frame_bytes,
            sources: &kernel.callees,
            callees: Vec::new(),
            versions: SecondaryMap::new(),
            remarks: (!kernel.module.source.files.is_empty() && !facts.checked).then(BTreeSet::new),
        }
    }

    fn returned_type(&self, ty: Type) -> Type {
        let is_at_risk = ty.scalar.is_float() && !ty.is_vector() && !self.target.returns_floats;
        if is_at_risk { ty.with(ty.scalar.as_integer()) } else { ty }
    }

    fn version(&mut self, source: FunctionId, mut call: Convention, gang: Gang) -> (Convention, FunctionId) {
        let versions = &self.versions[source];
        let is_crowded = versions.len() >= MAX_VERSIONS;
        let fits = |convention: &Convention| {
            convention.serves(&call) && (is_crowded || convention.is_uniform == call.is_uniform)
        };
        if let Some(found) = versions.iter().find(|(convention, _)| fits(convention)) {
            return found.clone();
        }
        if is_crowded {
            call.is_masked = true;
            for (convention, _) in versions {
                call.is_uniform.iter_mut().zip(&convention.is_uniform).for_each(|(own, other)| *own &= other);
            }
        }
        let function = self.vectorize(&self.sources[&source], &call, gang);
        self.callees.push(function);
        let version = (call, FunctionId::new(self.callees.len()));
        self.versions[source].push(version.clone());
        version
    }

    fn vectorize(&mut self, flow: &Canonical, convention: &Convention, gang: Gang) -> Function {
        let mut builder = Builder::new(Function::new(String::new()));
        let mut context = Context::new(&mut builder, self.facts);
        let function = &mut builder.function;
        let frames = Values::from_elem(function.add_parameter(Function::ENTRY, Scalar::Ptr), 1);
        let mask_type = Scalar::I1.by(gang.lanes);
        let mask = if convention.is_masked {
            function.add_parameter(Function::ENTRY, mask_type)
        } else {
            function.constant(mask_type, 1)
        };
        let argument = |(&parameter, &is_uniform): (&Value, &bool)| {
            let (shape, lanes) = if is_uniform { (Shape::UNIFORM, 1) } else { (gang.varying(), gang.lanes) };
            Vectorized::one(
                shape,
                function.add_parameter(Function::ENTRY, flow.function.type_of(parameter).scalar.by(lanes)),
            )
        };
        let arguments: Vec<Vectorized> =
            flow.function.parameters().iter().zip(&convention.is_uniform).map(argument).collect();

        let parameters = arguments.iter().map(|argument| argument.shape).collect();
        let uniformity = Uniformity::new(flow, &Scope { parameters, ..Scope::gang(gang, Speculation::None) });
        let start = Start { gang, mask: Values::from_elem(mask, 1), frames, arguments, ids: None };
        let returned = Vectorizer::new(&mut builder, &mut context, self, flow, &uniformity, start).run();
        let as_returned = |value: &Vectorized| {
            let value = value.register(&mut builder, gang, 0);
            builder.bitcast(value, self.returned_type(builder.type_of(value)).scalar)
        };
        let returned: Values = returned.iter().map(as_returned).collect();
        builder.function.returns = builder.function.types_of(&returned).to_vec();
        builder.function.name = format!("{}.{}", flow.function.name, self.callees.len());
        builder.terminate(Terminator::Return(returned));
        builder.finish()
    }
}

impl Vectorizer<'_, '_> {
    /// Gives the parts of each result.
    pub(super) fn call(&mut self, inst: &InstData, source: FunctionId) -> Vec<Values> {
        let (gang, arguments) = (self.gang, self.all_vectorized(&inst.operands));
        let is_uniform =
            |shape: Shape| shape.is_uniform() || (shape.along == Stride::SAME && gang.width == gang.lanes);
        let call = Convention {
            is_masked: !self.mask.iter().all(|&mask| self.builder.is_full(mask)),
            is_uniform: arguments.iter().map(|argument| is_uniform(argument.shape)).collect(),
        };
        let (convention, callee) = self.module.version(source, call, gang.one_register());
        let wanted = self.flow.function.types_of(&inst.results);
        let types: Vec<Type> =
            wanted.iter().map(|ty| self.module.returned_type(ty.scalar.by(gang.lanes))).collect();

        let mut results = vec![Values::new(); types.len()];
        for (register, &mask) in (0..).zip(&self.mask) {
            let mut operands = Values::from(&self.context.pointers()[..]);
            operands.push(self.start.frames[register as usize]);
            operands.extend(convention.is_masked.then_some(mask));
            let b = &mut *self.builder;
            for (argument, &is_uniform) in arguments.iter().zip(&convention.is_uniform) {
                operands.push(if is_uniform {
                    argument.row(b, register)
                } else {
                    argument.register(b, gang, register)
                });
            }
            let is_active = if gang.registers() > 1 { b.any(mask) } else { b.int(Scalar::I1, 1) };
            let returned = Builder::either(b, is_active, |b, is_active| match is_active {
                true => b.inst(Op::Call(callee), &operands, &types),
                false => types.iter().map(|&ty| b.function.undefined(ty)).collect(),
            });
            for ((parts, part), ty) in results.iter_mut().zip(returned).zip(&wanted) {
                parts.push(b.bitcast(part, ty.scalar));
            }
        }
        results
    }
}
