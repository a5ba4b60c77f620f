//! What a linker would report: symbols with no definition, calls that do not match theirs, and too much data.

use ferrocl_abi::VARIABLE_ALIGNMENT;

use super::source_name;
use crate::library::Excerpt;
use crate::llvm::{Opcode, Unit, Value};
use crate::{library, limits, primitive};

/// Clang's `__builtin_sin` and its like become these intrinsics, which stand for calls of a C library.
const FROM_LIBM: &str =
    "acos asin atan atan2 cos cosh exp exp10 exp2 log log10 log2 pow powi sin sincos sinh tan tanh";

/// Fails with one line for each fault.
pub fn definitions(unit: &Unit) -> Result<(), String> {
    let functions = unit.functions().filter(|&function| function.is_declaration() && !is_provided(function));
    let functions = functions.map(|function| format!("undefined function '{}'", source_name(function)));
    let variables = unit.variables().filter(Value::is_declaration);
    let variables = variables.map(|variable| format!("undefined variable '{}'", variable.name()));
    let calls =
        unit.instructions().filter(|it| it.is_call() || it.is(Opcode::LLVMCallBr)).filter_map(fault_of_call);
    let mut faults: Vec<_> = functions.chain(variables).chain(calls).collect();
    faults.dedup();
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
}

/// Clang declares the built-in functions itself, but a module may give them any type.
pub fn built_in_types(unit: &Unit) -> Result<(), String> {
    let library = Excerpt::for_declarations(unit)?;
    let differs = |function: &Value| {
        library.function(&function.name()).is_some_and(|own| own.value_type() != function.value_type())
    };
    unit.functions().filter(Value::is_declaration).find(differs).map_or(Ok(()), |function| {
        Err(format!("the built-in function '{}' is declared with a wrong type", function.name()))
    })
}

pub fn constants(unit: &Unit) -> Result<(), String> {
    let constants = unit.variables().filter(|variable| variable.is_read_only());
    let bytes = constants.map(|constant| unit.size_of(constant.value_type())).fold(0, u64::saturating_add);
    limits::within("the program's constant data", bytes, limits::CONSTANT_BYTES)
}

pub fn alignments(unit: &Unit) -> Result<(), String> {
    let too_much = |what: String, alignment: u32, limit: u32| {
        Err(format!("{what} is aligned to {alignment} bytes, and the limit is {limit}"))
    };
    let limit = VARIABLE_ALIGNMENT as u32;
    if let Some(variable) = unit.variables().find(|variable| variable.alignment() > limit) {
        return too_much(format!("'{}'", variable.name()), variable.alignment(), limit);
    }
    let limit = limits::PRIVATE_ALIGNMENT;
    let mut privates = unit.instructions().filter(|instruction| instruction.is(Opcode::LLVMAlloca));
    privates.find(|variable| variable.alignment() > limit).map_or(Ok(()), |variable| {
        too_much(
            format!("a variable of '{}'", source_name(variable.block().function())),
            variable.alignment(),
            limit,
        )
    })
}

fn is_provided(function: Value) -> bool {
    function.is_intrinsic() || function.name() == primitive::PRINTF || library::defines(&function.name())
}

fn fault_of_call(call: Value) -> Option<String> {
    let (callee, caller) = (call.callee(), || source_name(call.block().function()));
    if !callee.is_function() {
        return Some(format!("'{}' uses inline assembly or calls through a pointer", caller()));
    }
    let name = callee.name();
    let intrinsic = name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next());
    if let Some(math) = FROM_LIBM.split(' ').find(|&math| Some(math) == intrinsic) {
        return Some(format!("'{}' uses __builtin_{math}, which is not part of OpenCL C", caller()));
    }
    (call.called_type() != callee.value_type()).then(|| {
        format!("'{}' calls '{}' with a type that differs from its definition", caller(), source_name(callee))
    })
}
