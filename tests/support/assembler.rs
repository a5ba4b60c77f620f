//! Just enough of an assembler for the tests' SPIR-V modules.

use std::collections::HashMap;
use std::fmt::Debug;

use spirv::{BuiltIn, Capability, Decoration, GroupOperation, Op, StorageClass};

/// A module whose kernel `k` takes `%out`, a pointer to global `%int`s, and `%shared`, one to local ones.
///
/// `;` ends an instruction. It is written `%result = Name operands` or `Name operands`. An operand is an id, the name of
/// an enumerant, an integer or a `float`. `%0` to `%9` are constants. `head` comes before the kernel, and `body` in it.
pub fn module(decorations: &str, head: &str, body: &str) -> Vec<u32> {
    let numbers: String = (0..10).map(|number| format!("%{number} = Constant %int {number};")).collect();
    let text = format!(
        "Capability Addresses; Capability Kernel; MemoryModel 2 2; EntryPoint Kernel %k {name}; {decorations};
        %void = TypeVoid; %bool = TypeBool; %int = TypeInt 32 0; %long = TypeInt 64 0; %float = TypeFloat 32;
        %global_int = TypePointer CrossWorkgroup %int; %local_int = TypePointer Workgroup %int; {numbers} {head};
        %signature = TypeFunction %void %global_int %local_int; %k = Function %void 0 %signature;
        %out = FunctionParameter %global_int; %shared = FunctionParameter %local_int; %start = Label; {body};
        Return; FunctionEnd",
        name = b'k'
    );
    let mut ids = HashMap::new();
    let words: Vec<_> = text.split(';').flat_map(|line| instruction(line, &mut ids)).collect();
    [vec![spirv::MAGIC_NUMBER, 0x1_0400, 0, ids.len() as u32 + 1, 0], words].concat()
}

fn instruction<'t>(line: &'t str, ids: &mut HashMap<&'t str, u32>) -> Vec<u32> {
    let mut words: Vec<_> = line.split_whitespace().collect();
    if let [result, "=", name, ..] = words[..] {
        let has_type = !name.starts_with("Type") && !["Label", "DecorationGroup"].contains(&name);
        words.drain(..2);
        words.insert(1 + usize::from(has_type), result);
    }
    let Some((name, operands)) = words.split_first() else { return Vec::new() };
    let opcode = named(name, Op::from_u32).unwrap_or_else(|| panic!("{name} is no instruction"));
    let operands = operands.iter().map(|&word| match ids.len() as u32 + 1 {
        next if word.starts_with('%') => *ids.entry(word).or_insert(next),
        _ => literal(word).unwrap_or_else(|| panic!("{word} is no operand")),
    });
    [(words.len() as u32) << 16 | opcode].into_iter().chain(operands).collect()
}

fn literal(word: &str) -> Option<u32> {
    (word.parse().ok().map(i32::cast_unsigned))
        .or_else(|| word.parse().ok().map(f32::to_bits))
        .or_else(|| named(word, StorageClass::from_u32))
        .or_else(|| named(word, Decoration::from_u32))
        .or_else(|| named(word, BuiltIn::from_u32))
        .or_else(|| named(word, GroupOperation::from_u32))
        .or_else(|| named(word, Capability::from_u32))
        .or_else(|| named(word, Op::from_u32))
}

fn named<T: Debug>(name: &str, decode: fn(u32) -> Option<T>) -> Option<u32> {
    (0..1 << 13).find(|&number| decode(number).is_some_and(|member| format!("{member:?}") == name))
}
