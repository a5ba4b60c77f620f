//! What ids stand for, and how instructions come to be written.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use spirv::{Decoration, Op};

use super::types::{Form, Type};
use super::{Id, Operands, Reader, Result};

/// An operand of LLVM assembly. It is displayed with its type.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub text: Rc<str>,
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

impl Value {
    pub fn new(ty: &Type, text: impl Display) -> Self {
        Self { ty: ty.clone(), text: text.to_string().into() }
    }

    pub fn int(value: impl Into<i64>) -> Self {
        Self::new(&Type::integer(32), value.into())
    }

    /// An integer in each lane.
    pub fn splat(ty: &Type, value: i64) -> Self {
        if ty.lanes() == 1 {
            Self::new(ty, value)
        } else {
            Self::new(ty, format_args!("splat ({} {value})", ty.scalar()))
        }
    }

    pub fn undefined(ty: &Type) -> Self {
        Self::new(ty, "undef")
    }
}

#[derive(Clone)]
pub enum Definition<'m> {
    Value(Value),
    /// It stands outside functions, but LLVM needs instructions for it. Each function that uses it gets them.
    Deferred(Op, Type, Operands<'m>),
}

pub fn list(items: &[impl Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// Writes one instruction, and gives its result.
macro_rules! emit {
    ($reader:expr, $ty:expr, $($text:tt)+) => { $reader.emit($ty, format!($($text)+)) };
}
pub(super) use emit;

impl<'m> Reader<'m> {
    pub fn define(&mut self, id: Id, definition: Definition<'m>) -> Result<()> {
        if let Definition::Value(value) = &definition
            && self.notes.has(id, Decoration::Volatile)
        {
            self.volatile.insert(value.text.clone());
        }
        self.values.insert(id, definition).map_or(Ok(()), |_| Err(format!("%{id} is defined twice")))
    }

    pub fn value(&mut self, id: Id) -> Result<Value> {
        let value = match self.values.get(&id).cloned().ok_or_else(|| format!("%{id} is no value here"))? {
            Definition::Value(value) => value,
            Definition::Deferred(op, ty, operands) => {
                self.in_prologue(id, |reader| reader.compute(op, &ty, id, &mut { operands }))?
            }
        };
        self.spend(value.text.len()).map(|()| value)
    }

    pub fn next(&mut self, operands: &mut Operands) -> Result<Value> {
        self.value(operands.word()?)
    }

    pub fn several<const N: usize>(&mut self, operands: &mut Operands) -> Result<[Value; N]> {
        let values: Vec<_> = (0..N).map(|_| self.next(operands)).collect::<Result<_>>()?;
        Ok(std::array::from_fn(|index| values[index].clone()))
    }

    pub fn all(&mut self, ids: &[Id]) -> Result<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    pub fn fresh_name(&mut self) -> String {
        self.position.1 += 1;
        format!("%word{}.{}", self.position.0, self.position.1)
    }

    pub fn emit(&mut self, ty: &Type, text: String) -> Result<Value> {
        let name = self.fresh_name();
        self.write(&if ty.is_void() { text } else { format!("{name} = {text}") })?;
        Ok(Value::new(ty, name))
    }

    /// An operation whose operands and result have one type.
    pub fn binary(&mut self, opcode: &str, left: &Value, right: &Value) -> Result<Value> {
        emit!(self, &left.ty, "{opcode} {left}, {}", same_type(left, right)?)
    }

    pub fn compare(&mut self, opcode: &str, left: &Value, right: &Value) -> Result<Value> {
        emit!(self, &Type::bool().by(left.ty.lanes()), "{opcode} {left}, {}", same_type(left, right)?)
    }

    pub fn is_nonzero(&mut self, value: &Value) -> Result<Value> {
        self.compare("icmp ne", value, &Value::splat(&value.ty, 0))
    }

    pub fn cast(&mut self, opcode: &str, value: &Value, to: &Type) -> Result<Value> {
        emit!(self, to, "{opcode} {value} to {to}")
    }

    /// Gives a value the form of [`Type::stored`].
    pub fn for_storage(&mut self, value: Value) -> Result<Value> {
        if value.ty.holds_bools() { self.cast("zext", &value, &value.ty.stored()) } else { Ok(value) }
    }

    /// The value of type `ty` that has been stored so.
    pub fn out_of_storage(&mut self, stored: Value, ty: &Type) -> Result<Value> {
        if ty.holds_bools() { self.is_nonzero(&stored) } else { Ok(stored) }
    }

    /// Changes the width of integers or of floating-point numbers.
    pub fn resize(&mut self, value: &Value, to: &Type, signed: bool) -> Result<Value> {
        let [shrink, grow] = match to.scalar().form {
            Form::Float(_) => ["fptrunc", "fpext"],
            _ => ["trunc", if signed { "sext" } else { "zext" }],
        };
        match value.ty.bits()?.cmp(&to.bits()?) {
            std::cmp::Ordering::Less => self.cast(grow, value, to),
            std::cmp::Ordering::Equal => Ok(value.clone()),
            std::cmp::Ordering::Greater => self.cast(shrink, value, to),
        }
    }

    pub fn select(&mut self, condition: &Value, yes: &Value, no: &Value) -> Result<Value> {
        emit!(self, &yes.ty, "select {condition}, {yes}, {no}")
    }

    /// LLVM's parser declares an intrinsic as it is called.
    pub fn intrinsic(&mut self, name: &str, arguments: &[Value], ty: &Type) -> Result<Value> {
        emit!(self, ty, "call {ty} @llvm.{name}({})", list(arguments))
    }
}

/// The second operand's text. LLVM does not repeat its type, and would read a literal as the first's.
fn same_type<'v>(first: &Value, second: &'v Value) -> Result<&'v str> {
    match first.ty.to_string() == second.ty.to_string() {
        true => Ok(&second.text),
        false => Err(format!("it takes {} and {} as one type", first.ty, second.ty)),
    }
}
