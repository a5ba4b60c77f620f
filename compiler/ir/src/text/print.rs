//! Writes modules and functions as text. It copes with those that the verifier would reject.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::SecondaryMap;

use super::words::number_text;
use crate::{
    Block, BlockData, Definition, Edge, Function, FunctionId, Inst, InstData, Module, Terminator, Value,
    VariableData,
};

const COMMENT_COLUMN: usize = 44;

/// What an analysis has to say of a function.
pub(crate) trait Notes {
    fn on_block(&self, printer: &Printer, block: Block) -> Vec<String>;
    fn on_value(&self, value: Value) -> String;
}

/// A function with notes and lines of the source as comments.
pub(crate) struct Annotated<'a> {
    pub function: &'a Function,
    pub notes: &'a dyn Notes,
}

impl Display for Annotated<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write_function(f, None, self.function, Some(self.notes))
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (variable, data) in &self.variables {
            writeln!(f, "{variable} = {data}")?;
        }
        for (id, function) in &self.functions {
            if id != Self::ENTRY || !self.variables.is_empty() {
                writeln!(f)?;
            }
            write_function(f, Some(id), function, None)?;
        }
        Ok(())
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write_function(f, None, self, None)
    }
}

impl Display for VariableData {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} size {} align {}", self.space, self.size, self.align)?;
        if !self.contents.is_empty() {
            f.write_str(" bytes ")?;
            self.contents.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
        }
        for relocation in &self.relocations {
            write!(f, " relocate {} {} {}", relocation.offset, relocation.target, relocation.addend)?;
        }
        Ok(())
    }
}

fn write_function(
    f: &mut Formatter,
    id: Option<FunctionId>,
    function: &Function,
    notes: Option<&dyn Notes>,
) -> fmt::Result {
    let printer = Printer::new(function, !f.alternate());
    let id = id.map(|id| format!(" {id}")).unwrap_or_default();
    // With these replaced, a name needs no escapes.
    let name = function.name.replace(|c: char| c == '"' || c.is_control(), "?");
    write!(f, "function{id} \"{name}\"")?;
    if !function.returns.is_empty() {
        write!(f, " -> {}", list(&function.returns, |ty| ty.to_string()))?;
    }
    writeln!(f, " {{")?;
    let mut line = |text: String, comments: Vec<String>| match &comments[..] {
        [] => writeln!(f, "{text}"),
        _ => writeln!(f, "{text:COMMENT_COLUMN$} ; {}", comments.join(", ")),
    };
    for &block in &printer.order {
        let BlockData { parameters, insts, .. } = &function.blocks[block];
        let on_label = notes.into_iter().flat_map(|notes| {
            let on_parameter =
                |&value: &Value| format!("{} {}", printer.operand(value), notes.on_value(value));
            parameters.iter().map(on_parameter).chain(notes.on_block(&printer, block)).collect::<Vec<_>>()
        });
        line(printer.label(block), on_label.collect())?;
        for &inst in insts {
            let InstData { results, location, .. } = &function.insts[inst];
            let on_result = notes.zip(results.first()).map(|(notes, &result)| notes.on_value(result));
            let place = (notes.is_some() && location.is_known()).then(|| format!("line {}", location.line));
            line(format!("    {}", printer.inst(inst)), on_result.into_iter().chain(place).collect())?;
        }
        line(format!("    {}", printer.terminator(block)), Vec::new())?;
    }
    writeln!(f, "}}")
}

/// The lines of one function.
pub(crate) struct Printer<'a> {
    function: &'a Function,
    order: Vec<Block>,
    blocks: SecondaryMap<Block, u32>,
    /// Nothing for a value that no reachable block defines.
    values: SecondaryMap<Value, Option<u32>>,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(function: &'a Function, renumber: bool) -> Self {
        let order = function.reverse_postorder();
        let (mut blocks, mut values) = (SecondaryMap::new(), SecondaryMap::new());
        let mut value_numbers = 0..;
        for (&block, number) in order.iter().zip(0..) {
            blocks[block] = if renumber { number } else { block.as_u32() };
            let data = &function.blocks[block];
            let results = data.insts.iter().flat_map(|&inst| &function.insts[inst].results);
            for &value in data.parameters.iter().chain(results) {
                values[value] = if renumber { value_numbers.next() } else { Some(value.as_u32()) };
            }
        }
        Self { function, order, blocks, values }
    }

    pub(crate) fn block(&self, block: Block) -> String {
        format!("b{}", self.blocks[block])
    }

    pub(crate) fn label(&self, block: Block) -> String {
        match &self.function.blocks[block].parameters[..] {
            [] => format!("{}:", self.block(block)),
            parameters => format!("{}({}):", self.block(block), self.definitions(parameters)),
        }
    }

    pub(crate) fn inst(&self, inst: Inst) -> String {
        let data = &self.function.insts[inst];
        let operation = self.with_operands(data.op, &data.operands);
        match &data.results[..] {
            [] => operation,
            results => format!("{} = {operation}", self.definitions(results)),
        }
    }

    pub(crate) fn terminator(&self, block: Block) -> String {
        match &self.function.blocks[block].terminator {
            Terminator::Jump(edge) => format!("jump {}", self.edge(edge)),
            Terminator::Branch(condition, edges) => {
                format!("branch {}, {}", self.operand(*condition), list(edges, |edge| self.edge(edge)))
            }
            Terminator::Return(values) => self.with_operands("return", values),
        }
    }

    fn edge(&self, edge: &Edge) -> String {
        match &edge.arguments[..] {
            [] => self.block(edge.target),
            values => format!("{}({})", self.block(edge.target), list(values, |&value| self.operand(value))),
        }
    }

    fn with_operands(&self, name: impl Display, operands: &[Value]) -> String {
        match operands {
            [] => name.to_string(),
            _ => format!("{name} {}", list(operands, |&value| self.operand(value))),
        }
    }

    fn definitions(&self, values: &[Value]) -> String {
        list(values, |&value| format!("{}: {}", self.operand(value), self.function.type_of(value)))
    }

    pub(crate) fn operand(&self, value: Value) -> String {
        if value.as_u32() as usize >= self.function.value_count() {
            return format!("foreign.{value}");
        }
        let ty = self.function.type_of(value);
        match (self.function.definition(value), self.values[value]) {
            (Definition::Constant(bits), _) => format!("{ty} {}", number_text(ty.scalar, *bits)),
            (Definition::Lanes(lanes), _) => {
                format!("{ty} [{}]", list(lanes, |&bits| number_text(ty.scalar, bits)))
            }
            (Definition::Undefined, _) => format!("{ty} undef"),
            (_, Some(number)) => format!("v{number}"),
            (_, None) => format!("lost.{value}"),
        }
    }
}

fn list<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(", ")
}
