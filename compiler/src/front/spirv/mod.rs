//! Reads SPIR-V, and gives the LLVM module that Clang would give for the same program.
//!
//! The module is written as LLVM assembly. LLVM's parser and verifier then check every type and every use,
//! and refuse with a message where its builders would crash.

mod arithmetic;
mod atomic;
mod built_in;
mod composite;
mod constant;
mod extended;
mod function;
mod group;
mod image;
mod kernel;
mod memory;
mod notes;
mod operands;
mod types;
mod value;
mod variable;
mod volatile;

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::rc::Rc;

use ferrocl_protocol::spirv::{Instruction, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use self::function::Body;
use self::notes::Notes;
use self::operands::Operands;
use self::types::Type;
use self::value::Definition;
use crate::llvm::Context;
use crate::llvm::Unit;

/// That of Clang's `spir64`.
const LAYOUT: &CStr =
    c"e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1";
/// Constants that nest can make a small module stand for any amount of text.
const MAX_TEXT_BYTES: usize = 512 << 20;

type Id = u32;
/// An error is a reason for the build log.
type Result<T> = std::result::Result<T, String>;

pub fn read<'c>(context: &'c Context, bytes: &[u8], unsafe_math: bool) -> Result<Unit<'c>> {
    let module = Module::parse(bytes).map_err(|error| error.to_string())?;
    let mut reader = Reader { unsafe_math, ..Reader::default() };
    for instruction in module.instructions() {
        reader.instruction(instruction).map_err(|reason| {
            let name =
                instruction.op().map_or(format!("opcode {}", instruction.opcode), |op| format!("Op{op:?}"));
            format!("{name} at word {}: {reason}", instruction.start)
        })?;
    }
    reader.define_kernels()?;
    let unit = parse(context, &(reader.type_text.clone() + &reader.text + &reader.declarations()))?;
    volatile::mark_accesses(&unit, &reader.volatile);
    Ok(unit)
}

fn parse<'c>(context: &'c Context, assembly: &str) -> Result<Unit<'c>> {
    let unit = Unit::parse(context, LAYOUT, &format!("target triple = \"spir64\"\n{assembly}"));
    unit.and_then(|unit| unit.verify().map(|()| unit)).map_err(|reason| {
        let first = reason.lines().next().unwrap_or_default();
        format!(
            "the module is not valid: {}",
            first.split_once("error: ").map_or(first, |(_, reason)| reason)
        )
    })
}

#[derive(Default)]
struct Reader<'m> {
    unsafe_math: bool,
    notes: Notes<'m>,
    types: FxHashMap<Id, Type>,
    values: FxHashMap<Id, Definition<'m>>,
    /// The parameters of each function that has a body.
    parameters: FxHashMap<Id, Vec<(Id, Type)>>,
    /// The names of the pointers to volatile objects.
    volatile: FxHashSet<Rc<str>>,
    /// The function that is being read.
    body: Option<Body<'m>>,
    /// The first word of the instruction in hand, and the number of values so far. Both go into names.
    position: (usize, usize),
    type_text: String,
    /// Variables and the functions that have a body.
    text: String,
    /// What a module that only mentions each symbol says of it, and whether this one defines it.
    symbols: BTreeMap<String, (String, bool)>,
    text_bytes: usize,
}

impl<'m> Reader<'m> {
    fn instruction(&mut self, instruction: Instruction<'m>) -> Result<()> {
        let op = instruction.op().ok_or("SPIR-V has no such instruction")?;
        let operands = &mut Operands::new(instruction.operands);
        self.position.0 = instruction.start;
        match op {
            _ if self.notes.take(op, operands)? => Ok(()),
            _ if op.is_type() || op == Op::TypeForwardPointer => self.define_type(op, operands),
            _ if op.is_constant() || op == Op::Undef => self.define_constant(op, operands),
            Op::ExtInst if self.notes.is_debug_information(operands.rest()) => Ok(()),
            Op::Variable if self.body.is_none() => self.define_variable(operands),
            Op::Function => self.begin_function(operands),
            _ if self.body.is_none() => Err("it stands outside a function".into()),
            _ if self.structure(op, operands)? || self.effect(op, operands)? => Ok(()),
            _ => {
                let (ty, id) = (self.next_type(operands)?, operands.word()?);
                let value = self.compute(op, &ty, id, operands)?;
                self.define(id, Definition::Value(value))
            }
        }
    }

    fn declarations(&self) -> String {
        self.symbols.values().filter(|(_, is_defined)| !is_defined).map(|(text, _)| text.as_str()).collect()
    }

    /// Accounts for text that is about to be made.
    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.text_bytes = self.text_bytes.saturating_add(bytes);
        if self.text_bytes > MAX_TEXT_BYTES { Err("the module is too large".into()) } else { Ok(()) }
    }
}

/// Any text as a string of LLVM assembly.
fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | ..b' ' | 0x7f.. => format!("\\{byte:02x}"),
        plain => char::from(plain).into(),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

fn unsupported<T>(what: impl std::fmt::Debug) -> Result<T> {
    Err(format!("the device does not support {what:?}"))
}
