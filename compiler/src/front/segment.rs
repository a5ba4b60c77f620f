//! Program-scope variables that kernels can write, and their constructors.

use ferrocl_abi::TABLE_ALIGNMENT;
use ferrocl_abi::signature::Signature;
use ferrocl_protocol::program::Segment;
use llvm_sys::LLVMCallConv;

use crate::data::Contents;
use crate::llvm::{Builder, Unit, Value, space};

pub const CONSTRUCTOR: &str = "ferrocl.constructor";
const OFFSET: &str = "ferrocl.offset";

/// Adds a last kernel that calls the constructors of C++ objects, if there are any.
pub fn gather_constructors(unit: &Unit) {
    let list = unit.variables().find(|variable| variable.name() == "llvm.global_ctors");
    let Some(list) = list.and_then(|list| list.initializer()) else { return };
    // Each is a priority and a function.
    let mut entries: Vec<_> = (0..)
        .map_while(|index| list.member(index))
        .filter_map(|entry| entry.member(0)?.as_signed().zip(entry.member(1)))
        .collect();
    entries.sort_by_key(|&(priority, _)| priority);
    let kernel = unit.declare(CONSTRUCTOR, unit.void().function(&[]));
    kernel.set_convention(LLVMCallConv::LLVMSPIRKERNELCallConv as u32);
    let builder = Builder::define(kernel);
    for (_, function) in entries.into_iter().filter(|(_, function)| function.is_function()) {
        // Clang makes each a kernel, for drivers that leave the launch to the application.
        function.set_convention(LLVMCallConv::LLVMSPIRFUNCCallConv as u32);
        builder.call(function, &[]);
    }
    builder.finish();
}

/// If any variable can be written, all but the local ones move to the segment. Then they can point at each
/// other, and have one address in all kernels.
pub fn lay_out(unit: &Unit, constructor: Option<Signature>) -> Result<Option<Segment>, String> {
    let variables: Vec<_> =
        unit.variables().filter(|variable| variable.ty().space() != space::LOCAL).collect();
    if constructor.is_none() && variables.iter().all(|variable| variable.is_read_only()) {
        return Ok(None);
    }
    let mut segment = Segment { constructor, ..Segment::default() };
    for &variable in &variables {
        let (size, alignment) = (unit.size_of(variable.value_type()), unit.variable_alignment(variable));
        let as_table = size.min(TABLE_ALIGNMENT as u64).next_power_of_two();
        let offset = segment.size.next_multiple_of(as_table.max(alignment.into()));
        segment.size = offset.saturating_add(size);
        if segment.size > Segment::MAX_BYTES {
            return Err(format!(
                "with '{}', the program's variables exceed {} bytes",
                variable.name(),
                Segment::MAX_BYTES
            ));
        }
        variable.attach_node(
            unit.metadata_kind(OFFSET),
            unit.node(Some("bytes"), &[unit.long().integer(offset)]),
        );
    }
    for variable in variables {
        let start = offset_in_segment(variable).expect("it has just been placed");
        let Contents { bytes, pointers } = Contents::of(unit, variable).map_err(|error| error.to_string())?;
        segment.contents.extend((!bytes.is_empty()).then(|| (start, bytes.into())));
        for (offset, target, addend) in pointers {
            let target = offset_in_segment(target).expect("only local variables lie elsewhere");
            segment.pointers.push((start + offset, addend.wrapping_add_unsigned(target)));
        }
    }
    Ok(Some(segment))
}

pub fn offset_in_segment(variable: Value) -> Option<u64> {
    variable.attachment(OFFSET).map(|node| node[1].integer())
}
