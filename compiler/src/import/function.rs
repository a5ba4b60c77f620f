//! One function: its parameters, the walk over its blocks, and the values that instructions use.

use ferrocl_abi::signature::{Argument, ArgumentKind, Signature};
use ferrocl_ir::{Block, Function, Op, Scalar, Value};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::builder::SharedBuilder;
use super::number::{Kind, Number, Numbers, limb_types, unflatten};
use super::variable::origin_space;
use super::{ModuleImporter, Result, unsupported};
use crate::llvm::{self, Form, space};

pub struct FunctionImporter<'a, 'm> {
    pub module: &'a mut ModuleImporter<'m>,
    pub builder: &'a SharedBuilder,
    pub source: llvm::Value<'m>,
    pub is_kernel: bool,
    pub values: FxHashMap<llvm::Value<'m>, Numbers>,
    pub blocks: FxHashMap<llvm::Block<'m>, Block>,
    /// Blocks wait here once an edge leads to them, so each comes after those that dominate it.
    pub pending: Vec<(llvm::Block<'m>, Block)>,
    /// Of generic pointers, in the branch that is being built.
    pub assumed_spaces: FxHashMap<llvm::Value<'m>, u32>,
    /// Of the tagged pointers that each block has accessed.
    pub addresses: FxHashMap<(Block, Value), Value>,
}

impl<'m> FunctionImporter<'_, 'm> {
    /// A kernel has a signature, and takes its parameters from the argument block.
    pub fn import(
        module: &mut ModuleImporter<'m>,
        source: llvm::Value<'m>,
        signature: Option<&Signature>,
    ) -> Result<Function> {
        let Some(entry) = source.first_block() else {
            return unsupported(format!("a call of the undefined function `{}`", source.name()));
        };
        let mut function = Function::new(source.name());
        function.returns = limb_types(&Kind::list(source.value_type().result())?);
        let builder = SharedBuilder::new(function);
        let mut importer = FunctionImporter {
            module,
            builder: &builder,
            source,
            is_kernel: signature.is_some(),
            values: FxHashMap::default(),
            blocks: FxHashMap::default(),
            pending: Vec::new(),
            assumed_spaces: FxHashMap::default(),
            addresses: FxHashMap::default(),
        };
        importer.define_parameters(signature)?;
        importer.block(entry)?;
        while let Some((source, block)) = importer.pending.pop() {
            builder.move_to(block);
            importer.block(source)?;
        }
        Ok(builder.finish())
    }

    fn define_parameters(&mut self, signature: Option<&Signature>) -> Result<()> {
        let parameters: Vec<_> = self.source.parameters().collect();
        if signature.is_some_and(|signature| signature.arguments.len() != parameters.len()) {
            return unsupported("a kernel that differs from its signature");
        }
        for (index, parameter) in parameters.into_iter().enumerate() {
            let numbers = match signature {
                Some(signature) => self.kernel_argument(parameter, &signature.arguments[index])?,
                None => self.block_parameter(Function::ENTRY, parameter)?,
            };
            self.values.insert(parameter, numbers);
        }
        Ok(())
    }

    fn kernel_argument(&self, parameter: llvm::Value<'m>, argument: &Argument) -> Result<Numbers> {
        let builder = self.builder;
        let space = if argument.kind == ArgumentKind::Local { space::LOCAL } else { space::CONSTANT };
        let pointer =
            |op| Ok(smallvec![builder.number(self.tagged(builder.op(op, &[], Scalar::Ptr), space))]);
        match (argument.kind, parameter.ty().form()) {
            (ArgumentKind::Local, _) => pointer(Op::LocalArgument(argument.offset)),
            (ArgumentKind::Image(..), _) => pointer(Op::ImageArgument(argument.offset)),
            (ArgumentKind::Value, Form::Pointer { .. }) => pointer(Op::ArgumentAddress(argument.offset)),
            (_, Form::Array(..) | Form::Struct(_)) => unsupported(format!("the parameter `{parameter}`")),
            _ => {
                let element = |(index, kind): (u32, Kind)| {
                    let limb = |limb| {
                        let position = index * kind.limb_count() as u32 + limb;
                        let op = Op::Argument(argument.offset + position * kind.scalar.bytes());
                        builder.op(op, &[], kind.scalar)
                    };
                    Number { kind, limbs: (0..kind.limb_count() as u32).map(limb).collect() }
                };
                Ok((0..).zip(Kind::list(parameter.ty())?).map(element).collect())
            }
        }
    }

    /// Gives the block the parameters that hold an LLVM parameter or phi.
    pub fn block_parameter(&self, block: Block, value: llvm::Value<'m>) -> Result<Numbers> {
        let kinds = Kind::list(value.ty())?;
        Ok(unflatten(&kinds, &self.builder.add_parameters(block, &limb_types(&kinds))))
    }

    pub fn zeros(&self, ty: llvm::Type<'m>) -> Result<Numbers> {
        Ok(Kind::list(ty)?.into_iter().map(|kind| self.builder.literal(kind, &[])).collect())
    }

    /// The scalars of an operand. A constant that needs instructions gets them at each use.
    pub fn operand(&mut self, value: llvm::Value<'m>) -> Result<Numbers> {
        let builder = self.builder;
        if let Some(numbers) = self.values.get(&value) {
            Ok(numbers.clone())
        } else if let Some(words) = value.words() {
            Ok(smallvec![builder.literal(Kind::list(value.ty())?[0], &words)])
        } else if value.is_zero() {
            self.zeros(value.ty())
        } else if value.is_variable() {
            let pointer = match self.module.segment_variable(value) {
                Some(offset) => builder.displace(builder.op(Op::Segment, &[], Scalar::Ptr), offset),
                None => {
                    let address =
                        builder.op(Op::Address(self.module.global_variable(value)?), &[], Scalar::Ptr);
                    self.tagged(address, origin_space(value)?)
                }
            };
            Ok(smallvec![builder.number(pointer)])
        } else if let Some(opcode) = value.operation() {
            self.instruction(value, opcode)
        } else if value.is_function() {
            unsupported(format!("the address of the function `{}`", value.name()))
        } else if value.is_constant() && value.member(0).is_some() {
            self.operands(&(0..).map_while(|index| value.member(index)).collect::<Vec<_>>())
        } else {
            unsupported(format!("`{value}`"))
        }
    }

    /// The scalars of several operands, joined.
    pub fn operands(&mut self, values: &[llvm::Value<'m>]) -> Result<Numbers> {
        let mut numbers = Numbers::new();
        for &value in values {
            numbers.extend(self.operand(value)?);
        }
        Ok(numbers)
    }

    /// An operand that is one scalar.
    pub fn scalar(&mut self, value: llvm::Value<'m>) -> Result<Number> {
        Ok(self.operand(value)?.swap_remove(0))
    }

    /// Applies `each` to every lane of the operands. A scalar operand serves all lanes.
    pub fn lanewise<T, C: FromIterator<T>>(
        &mut self,
        operands: &[llvm::Value<'m>],
        each: impl Fn(&[&Number]) -> T,
    ) -> Result<C> {
        let operands = operands.iter().map(|&operand| self.operand(operand)).collect::<Result<Vec<_>>>()?;
        let lanes = operands.iter().map(|numbers| numbers.len()).max().unwrap_or(0);
        let lane = |lane: usize| {
            each(&operands.iter().map(|numbers| &numbers[lane.min(numbers.len() - 1)]).collect::<Vec<_>>())
        };
        Ok((0..lanes).map(lane).collect())
    }
}
