//! Reads a module from text. It checks the syntax and the names, and leaves the rest to the verifier.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::lex::{Line, ParseError, Result, lines};
use super::words::{parse_number, parse_op, parse_type, parse_variable};
use crate::{Block, Edge, Function, Inst, Module, Relocation, Terminator, Type, Value, Values, VariableData};

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self> {
        let mut module = Self::default();
        let mut lines = lines(text);
        while let Some(mut line) = lines.next() {
            if line.eat("function") {
                if !line.peek().starts_with('"') {
                    line.expect(&module.functions.next_key().to_string())?;
                }
                module.functions.push(function(line, &mut lines)?);
            } else {
                let name = module.variables.next_key().to_string();
                line.read(&format!("`function` or `{name}`"), |word| (word == name).then_some(()))?;
                module.variables.push(variable(line)?);
            }
        }
        Ok(module)
    }
}

fn variable(mut line: Line) -> Result<VariableData> {
    line.expect("=")?;
    let space = line.read("an address space", |word| word.parse().ok())?;
    line.expect("size")?;
    let size = number(&mut line)?;
    line.expect("align")?;
    let align = number(&mut line)?;
    let contents = if line.eat("bytes") { line.read("hexadecimal bytes", hex_bytes)? } else { Vec::new() };
    let mut relocations = Vec::new();
    while line.eat("relocate") {
        relocations.push(Relocation {
            offset: number(&mut line)?,
            target: line.read("a variable", parse_variable)?,
            addend: number(&mut line)?,
        });
    }
    line.finish()?;
    Ok(VariableData { space, size, align, contents, relocations })
}

fn hex_bytes(word: &str) -> Option<Vec<u8>> {
    (0..word.len()).step_by(2).map(|at| u8::from_str_radix(word.get(at..at + 2)?, 16).ok()).collect()
}

fn number<T: FromStr>(line: &mut Line) -> Result<T> {
    line.read("a number", |word| word.parse().ok())
}

fn ty(line: &mut Line) -> Result<Type> {
    line.read("a type", parse_type)
}

fn definition<'a>(line: &mut Line<'a>) -> Result<(&'a str, Type)> {
    let name = line.name()?;
    line.expect(":")?;
    Ok((name, ty(line)?))
}

fn function<'a>(mut header: Line<'a>, lines: &mut impl Iterator<Item = Line<'a>>) -> Result<Function> {
    let name = header.read("a name in quotes", |word| word.strip_prefix('"')?.strip_suffix('"'))?;
    let mut function = Function::new(name);
    if header.eat("->") {
        function.returns = header.list(ty)?;
    }
    header.expect("{")?;
    header.finish()?;

    let mut body = Body { function, blocks: FxHashMap::default(), values: FxHashMap::default() };
    let mut next_line = || lines.next().ok_or_else(|| header.error("this function has no end"));
    // Uses may come before definitions, so what follows each operation is read last.
    let (mut insts, mut terminators) = (Vec::new(), Vec::new());
    let mut line = next_line()?;
    while terminators.is_empty() || !line.eat("}") {
        let block = body.label(line)?;
        line = next_line()?;
        while !matches!(line.peek(), "jump" | "branch" | "return") {
            insts.push((body.inst(block, &mut line)?, line));
            line = next_line()?;
        }
        terminators.push((block, line));
        line = next_line()?;
    }
    line.finish()?;
    for (inst, line) in insts {
        body.function.insts[inst].operands = body.operands(line)?;
    }
    for (block, line) in terminators {
        body.function.blocks[block].terminator = body.terminator(line)?;
    }
    Ok(body.function)
}

struct Body<'a> {
    function: Function,
    blocks: FxHashMap<&'a str, Block>,
    values: FxHashMap<&'a str, Value>,
}

impl<'a> Body<'a> {
    fn label(&mut self, mut line: Line<'a>) -> Result<Block> {
        let block = if self.blocks.is_empty() { Function::ENTRY } else { self.function.add_block() };
        let name = line.name()?;
        if self.blocks.insert(name, block).is_some() {
            return Err(line.error(format!("there is already a block `{name}`")));
        }
        for (name, ty) in line.parenthesized(definition)? {
            let parameter = self.function.add_parameter(block, ty);
            self.define(&line, name, parameter)?;
        }
        line.expect(":")?;
        line.finish()?;
        Ok(block)
    }

    /// Reads up to the operands.
    fn inst(&mut self, block: Block, line: &mut Line<'a>) -> Result<Inst> {
        let mut ahead = *line;
        ahead.take();
        let mut definitions = Vec::new();
        if ahead.eat(":") {
            definitions = line.list(definition)?;
            line.expect("=")?;
        }
        let (names, types): (Vec<_>, Vec<_>) = definitions.into_iter().unzip();
        let op = line.read("an operation or a terminator", parse_op)?;
        let inst = self.function.insts.next_key();
        for (name, result) in names.into_iter().zip(self.function.append(block, op, &[], &types)) {
            self.define(line, name, result)?;
        }
        Ok(inst)
    }

    fn define(&mut self, line: &Line, name: &'a str, value: Value) -> Result<()> {
        if parse_type(name).is_some() || self.values.insert(name, value).is_some() {
            return Err(line.error(format!("the name `{name}` is taken")));
        }
        Ok(())
    }

    fn terminator(&mut self, mut line: Line) -> Result<Terminator> {
        let terminator = match line.take() {
            "jump" => Terminator::Jump(self.edge(&mut line)?),
            "branch" => {
                let condition = self.operand(&mut line)?;
                let mut edge = || line.expect(",").and_then(|()| self.edge(&mut line));
                Terminator::Branch(condition, [edge()?, edge()?])
            }
            _ => return self.operands(line).map(Terminator::Return),
        };
        line.finish()?;
        Ok(terminator)
    }

    fn edge(&mut self, line: &mut Line) -> Result<Edge> {
        let target = line.read("a block of this function", |name| self.blocks.get(name).copied())?;
        Ok(Edge { target, arguments: line.parenthesized(|line| self.operand(line))?.into() })
    }

    fn operands(&mut self, mut line: Line) -> Result<Values> {
        let operands = if line.at_end() { Vec::new() } else { line.list(|line| self.operand(line))? };
        line.finish()?;
        Ok(operands.into())
    }

    fn operand(&mut self, line: &mut Line) -> Result<Value> {
        let Some(ty) = parse_type(line.peek()) else {
            return line.read("a value of this function or a literal", |name| self.values.get(name).copied());
        };
        line.take();
        let expected = format!("a number of type {}", ty.scalar);
        let bits = |line: &mut Line| line.read(&expected, |word| parse_number(ty.scalar, word));
        if line.eat("undef") {
            return Ok(self.function.undefined(ty));
        }
        if !line.eat("[") {
            return Ok(self.function.constant(ty, bits(line)?));
        }
        let lanes = line.list(bits)?;
        line.expect("]")?;
        if lanes.len() != ty.lanes as usize {
            return Err(line.error(format!("{ty} does not have {} lanes", lanes.len())));
        }
        Ok(self.function.constant_lanes(ty.scalar, lanes))
    }
}
