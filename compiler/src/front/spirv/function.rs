//! Functions, their blocks and their flow of control, and which file knows each other instruction.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use spirv::{FunctionParameterAttribute, Op};

use super::types::Type;
use super::value::{Definition, Value, emit, list};
use super::{Id, Operands, Reader, Result, unsupported};

#[derive(Default)]
pub struct Body<'m> {
    /// The function's id and result. A body without them only has a prologue.
    head: Option<(Id, Type)>,
    parameters: Vec<(Id, Type)>,
    /// What runs before the first block.
    pub prologue: String,
    writes_prologue: bool,
    /// The deferred values that the prologue has, or is about to have.
    deferred: FxHashMap<Id, Option<Value>>,
    blocks: Vec<Block<'m>>,
    /// For each block, where its edges come from.
    edges: FxHashMap<Id, Vec<Id>>,
}

struct Block<'m> {
    label: Id,
    /// They are written last, because their operands may be defined later.
    phis: Vec<(Value, Operands<'m>)>,
    text: String,
}

impl<'m> Reader<'m> {
    fn body(&mut self) -> Result<&mut Body<'m>> {
        self.body.as_mut().ok_or_else(|| "it needs a function around it".into())
    }

    /// Whether the instructions in hand only serve to compute a constant.
    pub fn is_folding(&self) -> bool {
        self.body.as_ref().is_some_and(|body| body.head.is_none())
    }

    fn block(&mut self) -> Result<&mut Block<'m>> {
        self.body()?.blocks.last_mut().ok_or_else(|| "it stands outside a block".into())
    }

    pub fn write(&mut self, line: &str) -> Result<()> {
        self.spend(line.len())?;
        let text =
            if self.body()?.writes_prologue { &mut self.body()?.prologue } else { &mut self.block()?.text };
        text.extend([line, "\n"]);
        Ok(())
    }

    pub fn at_entry(&mut self, make: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let before = std::mem::replace(&mut self.body()?.writes_prologue, true);
        let value = make(self)?;
        self.body()?.writes_prologue = before;
        Ok(value)
    }

    /// Makes a deferred value, once in each function.
    pub fn in_prologue(&mut self, id: Id, make: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let value = match self.body()?.deferred.insert(id, None) {
            Some(known) => known.ok_or_else(|| format!("%{id} depends on itself"))?,
            None => self.at_entry(make)?,
        };
        self.body()?.deferred.insert(id, Some(value.clone()));
        Ok(value)
    }

    pub fn begin_function(&mut self, operands: &mut Operands) -> Result<()> {
        let (result, id) = (self.next_type(operands)?, operands.word()?);
        let outer = self.body.replace(Body { head: Some((id, result)), ..Body::default() });
        outer.map_or(Ok(()), |_| Err("it stands inside a function".into()))
    }

    /// Tells whether the instruction is one that shapes a function.
    pub fn structure(&mut self, op: Op, operands: &mut Operands<'m>) -> Result<bool> {
        match op {
            Op::FunctionParameter | Op::Phi => {
                let (ty, id) = (self.next_type(operands)?, operands.word()?);
                let value = Value::new(&ty, format_args!("%id{id}"));
                match op {
                    Op::Phi => self.block()?.phis.push((value.clone(), *operands)),
                    _ => self.body()?.parameters.push((id, ty)),
                }
                self.define(id, Definition::Value(value))?;
            }
            Op::Label => self.body()?.blocks.push(Block {
                label: operands.word()?,
                phis: Vec::new(),
                text: String::new(),
            }),
            Op::FunctionEnd => self.end_function()?,
            _ => match self.terminator(op, operands)? {
                Some(line) => self.write(&line)?,
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    fn terminator(&mut self, op: Op, operands: &mut Operands) -> Result<Option<String>> {
        Ok(Some(match op {
            Op::Return => "ret void".into(),
            Op::ReturnValue => format!("ret {}", self.next(operands)?),
            Op::Unreachable => "unreachable".into(),
            Op::Branch => format!("br {}", self.edge(operands)?),
            Op::BranchConditional => {
                format!("br {}, {}, {}", self.next(operands)?, self.edge(operands)?, self.edge(operands)?)
            }
            Op::Switch => {
                let selector = self.next(operands)?;
                let mut text = format!("switch {selector}, {} [", self.edge(operands)?);
                while !operands.rest().is_empty() {
                    let case = operands.number(selector.ty.bits()?)?;
                    _ = write!(text, " {} {case}, {}", selector.ty, self.edge(operands)?);
                }
                text + "]"
            }
            _ => return Ok(None),
        }))
    }

    fn edge(&mut self, operands: &mut Operands) -> Result<String> {
        let (from, to) = (self.block()?.label, operands.word()?);
        self.body()?.edges.entry(to).or_default().push(from);
        Ok(format!("label %id{to}"))
    }

    /// SPIR-V has a value for each earlier block, and LLVM one for each edge.
    fn phi(&mut self, phi: &Value, operands: Operands, edges: &[Id]) -> Result<String> {
        let given: FxHashMap<_, _> =
            operands.rest().as_chunks().0.iter().map(|&[value, from]| (from, value)).collect();
        let incoming = |from| {
            let value = given.get(from).ok_or_else(|| format!("{} has no value for %{from}", phi.text))?;
            self.spend(size_of::<String>())?;
            Ok(format!("[{}, %id{from}]", self.value(*value)?.text))
        };
        let incoming: Vec<_> = edges.iter().map(incoming).collect::<Result<_>>()?;
        Ok(match incoming[..] {
            [] => format!("{} = freeze {} undef\n", phi.text, phi.ty),
            _ => format!("{} = phi {} {}\n", phi.text, phi.ty, list(&incoming)),
        })
    }

    fn end_function(&mut self) -> Result<()> {
        let (blocks, edges) =
            self.body().map(|body| (std::mem::take(&mut body.blocks), std::mem::take(&mut body.edges)))?;
        let mut text = String::new();
        for Block { label, phis, text: rest } in &blocks {
            _ = writeln!(text, "id{label}:");
            for (phi, operands) in phis {
                text += &self.phi(phi, *operands, edges.get(label).map_or(&[], Vec::as_slice))?;
            }
            text += rest;
        }
        let Some(Body { head: Some((id, result)), parameters, prologue, .. }) = self.body.take() else {
            return unsupported(Op::FunctionEnd);
        };
        let declared: Vec<_> =
            parameters.iter().map(|(id, ty)| self.parameter(*id, ty)).collect::<Result<_>>()?;
        let symbol = self.notes.symbol(id)?;
        let head = format!("spir_func {result} {}({})", symbol.name, list(&declared));
        if let Some(Block { label, .. }) = blocks.first() {
            let linkage = symbol.linkage.ok_or("an imported function has a body")?;
            _ = writeln!(
                self.text,
                "define {linkage} {head} nounwind {{\n{prologue}br label %id{label}\n{text}}}"
            );
            self.parameters.insert(id, parameters);
        }
        self.symbols.entry(symbol.name).or_insert((format!("declare {head}\n"), false)).1 |=
            !blocks.is_empty();
        Ok(())
    }

    pub fn parameter(&mut self, id: Id, ty: &Type) -> Result<String> {
        if !self.notes.parameter_is(id, FunctionParameterAttribute::ByVal) {
            return Ok(format!("{ty} %id{id}"));
        }
        let copy = self.pointee(ty)?.stored();
        Ok(format!("{ty} byval({copy}) align {} %id{id}", self.alignment(id, &copy)?))
    }

    /// Tells whether the instruction is one that has no result.
    pub fn effect(&mut self, op: Op, operands: &mut Operands) -> Result<bool> {
        match op {
            Op::Store => self.store(operands)?,
            Op::CopyMemory | Op::CopyMemorySized => self.copy_memory(op, operands)?,
            Op::AtomicStore | Op::AtomicFlagClear => _ = self.atomic(op, operands)?,
            Op::ImageWrite => self.write_image(operands)?,
            Op::ControlBarrier | Op::MemoryBarrier | Op::GroupWaitEvents => self.barrier(op, operands)?,
            Op::SubgroupBlockWriteINTEL | Op::SubgroupImageBlockWriteINTEL => {
                _ = self.intel(op, &Type::void(), operands)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// An instruction with a result, which has this type and id.
    pub fn compute(&mut self, op: Op, ty: &Type, id: Id, operands: &mut Operands) -> Result<Value> {
        type Topic<'m> = fn(&mut Reader<'m>, Op, &Type, &mut Operands) -> Result<Option<Value>>;
        let topics: [Topic<'m>; _] =
            [Self::memory, Self::composite, Self::relation, Self::image, Self::group, Self::intel];
        let found = match op {
            Op::Variable => Some(self.private_variable(ty, id, operands)?),
            Op::ConstantSampler => Some(self.literal_sampler(ty, operands)?),
            Op::ExtInst => Some(self.extended(ty, operands)?),
            Op::FunctionCall => {
                let (callee, arguments) =
                    (self.notes.symbol(operands.word()?)?.name, self.all(operands.rest())?);
                Some(emit!(self, ty, "call spir_func {ty} {callee}({})", list(&arguments))?)
            }
            _ if let Some(value) = self.arithmetic(op, ty, id, operands)? => Some(value),
            _ if let Some(value) = self.conversion(op, ty, id, operands)? => Some(value),
            _ if let Some(value) = self.atomic(op, operands)? => Some(value),
            _ => topics.iter().find_map(|topic| topic(self, op, ty, operands).transpose()).transpose()?,
        };
        match found {
            None => unsupported(op),
            Some(value) if value.ty.to_string() != ty.to_string() => {
                Err(format!("it gives {}, not {ty}", value.ty))
            }
            Some(value) => Ok(Value { ty: ty.clone(), ..value }),
        }
    }
}
