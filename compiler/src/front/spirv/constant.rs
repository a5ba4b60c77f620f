//! Constants. Specialization constants have their final values by now.

use spirv::{Decoration, Op};

use super::function::Body;
use super::types::{Form, Type};
use super::value::{Definition, Value, list};
use super::{Id, Operands, Reader, Result, parse, unsupported};
use crate::llvm::Context;

impl<'m> Reader<'m> {
    pub fn define_constant(&mut self, op: Op, operands: &mut Operands<'m>) -> Result<()> {
        let (type_id, id) = (operands.word()?, operands.word()?);
        let ty = self.ty(type_id)?;
        let text = match (op, &ty.form) {
            (_, Form::Unsized) => return Err("the type has no values".into()),
            (Op::Undef, _) => "undef".into(),
            (Op::ConstantNull, Form::Integer(_)) => "0".into(),
            (Op::ConstantNull, _) => "zeroinitializer".into(),
            (Op::ConstantTrue | Op::SpecConstantTrue, Form::Bool) => "true".into(),
            (Op::ConstantFalse | Op::SpecConstantFalse, Form::Bool) => "false".into(),
            (Op::Constant | Op::SpecConstant, &Form::Integer(bits)) => operands.number(bits)?.to_string(),
            (Op::Constant | Op::SpecConstant, &Form::Float(bits)) => {
                format!("bitcast (i{bits} {} to {ty})", operands.number(bits)?)
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, form) => {
                let member = |&id| match form {
                    Form::Vector(..) => self.constant(id),
                    _ => self.stored_constant(id),
                };
                let members: Vec<_> = operands.rest().iter().map(member).collect::<Result<_>>()?;
                let [open, close] = match form {
                    Form::Vector(..) => ["<", ">"],
                    Form::Array(..) => ["[", "]"],
                    _ if self.notes.has(type_id, Decoration::CPacked) => ["<{", "}>"],
                    _ => ["{", "}"],
                };
                format!("{open}{}{close}", list(&members))
            }
            (Op::ConstantSampler, _) => return self.define(id, Definition::Deferred(op, ty, *operands)),
            (Op::SpecConstantOp, _) => {
                let op = operands.choice(Op::from_u32)?;
                return self.define(id, Definition::Deferred(op, ty, *operands));
            }
            _ => return unsupported(format_args!("such a constant of {ty}")),
        };
        self.define(id, Definition::Value(Value::new(&ty, text)))
    }

    pub fn constant(&mut self, id: Id) -> Result<Value> {
        if let Some(Definition::Deferred(..)) = self.values.get(&id) {
            let folded = self.fold(id)?;
            self.values.insert(id, Definition::Value(folded));
        }
        self.value(id)
    }

    /// A constant in the form of [`Type::stored`].
    pub fn stored_constant(&mut self, id: Id) -> Result<Value> {
        let value = self.constant(id)?;
        if !value.ty.holds_bools() {
            return Ok(value);
        }
        let text = value.text.replace("i1 ", "i8 ").replace("true", "1").replace("false", "0");
        Ok(Value::new(&value.ty.stored(), text))
    }

    /// The value of a constant integer.
    pub fn literal(&mut self, id: Id) -> Result<u64> {
        let value = self.constant(id)?;
        let number: i64 = value.text.parse().map_err(|_| format!("%{id} is no constant integer"))?;
        Ok(number as u64 & u64::MAX >> (64 - value.ty.bits()?))
    }

    /// The operand of a decoration that has two forms: one with a number, and one with the id of a constant.
    pub fn amount(&mut self, target: Id, [plain, by_id]: [Decoration; 2]) -> Result<Option<u64>> {
        match self.notes.number(target, by_id) {
            Some(constant) => self.literal(constant).map(Some),
            None => Ok(self.notes.number(target, plain).map(u64::from)),
        }
    }

    /// Has LLVM compute a deferred value, as the result of a function of its own.
    fn fold(&mut self, id: Id) -> Result<Value> {
        let outer = self.body.replace(Body::default());
        let value = self.value(id);
        let (body, value) = (std::mem::replace(&mut self.body, outer).unwrap_or_default(), value?);
        let symbols: String = self.symbols.values().map(|(text, _)| text.as_str()).collect();
        let assembly = format!(
            "{}{symbols}define {} @0() {{\n{}ret {value}\n}}",
            self.type_text, value.ty, body.prologue
        );
        self.spend(assembly.len())?;
        let context = Context::create();
        let unit = parse(&context, &assembly)?;
        unit.run("function(instsimplify)");
        let result =
            unit.instructions().last().map(|last| last.operand(0)).filter(|result| result.is_constant());
        let text = result.ok_or_else(|| format!("%{id} is not a constant"))?.as_operand();
        Ok(Value::new(&value.ty, text))
    }

    pub fn literal_sampler(&mut self, ty: &Type, operands: &mut Operands) -> Result<Value> {
        let [addressing, is_normalized, filter] = operands.words()?.map(i64::from);
        let bits = Value::int(addressing << 1 | is_normalized | 0x10 << (filter & 1));
        self.call_plain("__translate_sampler_initializer", &[bits], ty)
    }
}
