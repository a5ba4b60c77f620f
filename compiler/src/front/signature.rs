//! Describes a kernel to the driver.

use std::collections::{HashMap, HashSet};

use ferrocl_abi::ALIGNMENT;
use ferrocl_abi::signature::{Argument, ArgumentKind, ImageAccess, ImageKind, SUB_GROUP_SIZES, Signature};
use ferrocl_ir::Query;
use ferrocl_protocol::program::SizeLimits;

use super::Mode;
use crate::library::Excerpt;
use crate::llvm::{Opcode, Place, Type, TypeKind, Unit, Value, space};
use crate::{calls, limits, primitive};

/// A kernel's metadata, with the position and the limit of each argument that has one.
pub const SIZE_LIMITS: &str = "ferrocl.size_limits";

/// For each function, the local variables that it names.
type Locals<'c> = HashMap<Value<'c>, Vec<Value<'c>>>;

/// Needs a program without recursion. Fails if a kernel asks for what the device lacks.
pub fn of_all<'c>(unit: &Unit<'c>, kernels: &[Value<'c>]) -> Result<Vec<Signature>, String> {
    let mut locals = Locals::new();
    for variable in unit.variables().filter(|variable| variable.ty().space() == space::LOCAL) {
        variable
            .using_functions()
            .into_iter()
            .for_each(|user| locals.entry(user).or_default().push(variable));
    }
    kernels.iter().map(|&kernel| of(unit, kernel, &locals)).collect()
}

fn of<'c>(unit: &Unit<'c>, kernel: Value<'c>, locals: &Locals<'c>) -> Result<Signature, String> {
    if kernel.name().is_empty() {
        return Err("a kernel has no name".into());
    }
    let reached = calls::bottom_up(kernel).ok().expect("recursion has been removed");
    let declared = reached.iter().filter(|function| function.is_declaration());
    let builtins = Excerpt::of(declared.map(Value::name));
    let arguments = arguments(unit, kernel)?;

    let locals: HashSet<_> = reached.iter().filter_map(|function| locals.get(function)).flatten().collect();
    let local_bytes =
        locals.iter().map(|variable| unit.size_of(variable.value_type())).fold(0, u64::saturating_add);
    let has_local_memory =
        local_bytes > 0 || arguments.iter().any(|argument| argument.kind == ArgumentKind::Local);
    let asks_about_groups = primitive::QUERIES.iter().any(|&(query, name)| {
        matches!(query, Query::LocalId | Query::GroupId | Query::LocalSize | Query::GroupCount)
            && builtins.reaches(name)
    });

    let number = |attribute| kernel.attachment(attribute).map(|node| node[0].integer() as u32);
    let required_sub_group_size = number("intel_reqd_sub_group_size");
    if let Some(size) = required_sub_group_size.filter(|size| !SUB_GROUP_SIZES.contains(size)) {
        return Err(format!(
            "kernel '{}' requires sub-groups of {size}, and the device has {SUB_GROUP_SIZES:?}",
            kernel.name()
        ));
    }
    let private_bytes = private_bytes(unit, &reached);
    limits::private_memory(&kernel.name(), private_bytes)?;
    Ok(Signature {
        name: kernel.name(),
        argument_bytes: arguments.last().map_or(0, |last| last.offset + last.size),
        arguments,
        attributes: attributes(kernel),
        required_local_size: sizes(kernel, "reqd_work_group_size"),
        local_bytes,
        private_bytes,
        observes_groups: has_local_memory
            || asks_about_groups
            || builtins.reaches(primitive::BARRIER)
            || builtins.reaches(primitive::LANES),
        allows_partial_groups: Mode::of(unit).partial_groups,
        required_sub_group_size,
        required_sub_groups: number("sub_groups_per_group"),
    })
}

/// With the kernel's name, if it has any.
pub fn size_limits(kernel: &Value) -> Option<(String, SizeLimits)> {
    let numbers = kernel.attachment(SIZE_LIMITS)?;
    let limits =
        numbers.as_chunks().0.iter().map(|[position, bytes]| (position.integer() as u32, bytes.integer()));
    Some((kernel.name(), limits.collect()))
}

/// Counts arrays and structures. Other variables will be in registers.
fn private_bytes<'c>(unit: &Unit<'c>, functions: &[Value<'c>]) -> u64 {
    let entry_blocks = functions.iter().filter_map(|function| function.blocks().next());
    let variables =
        entry_blocks.flat_map(|block| block.instructions()).filter(|value| value.is(Opcode::LLVMAlloca));
    let types = variables.map(|variable| variable.allocated_type());
    let aggregates =
        types.filter(|ty| matches!(ty.kind(), TypeKind::LLVMArrayTypeKind | TypeKind::LLVMStructTypeKind));
    aggregates.map(|ty| unit.size_of(ty)).fold(0, u64::saturating_add)
}

fn arguments<'c>(unit: &Unit<'c>, kernel: Value<'c>) -> Result<Vec<Argument>, String> {
    let list =
        |kind| kernel.attachment(kind).unwrap_or_default().iter().map(Value::string).collect::<Vec<_>>();
    let [names, types, base_types, accesses, qualifiers] = [
        "kernel_arg_name",
        "kernel_arg_type",
        "kernel_arg_base_type",
        "kernel_arg_access_qual",
        "kernel_arg_type_qual",
    ]
    .map(list);
    if names.len() != kernel.parameter_count() as usize {
        return Err(format!("kernel '{}' has an argument of an empty type", kernel.name()));
    }

    let mut end = 0_u64;
    let describe = |(index, parameter): (usize, Value<'c>)| {
        let attribute = |name| kernel.attribute(Place::Parameter(index as u32), name);
        let (kind, size, alignment) = match attribute("byval").map(|by_value| by_value.ty()) {
            Some(ty) => {
                (ArgumentKind::Value, unit.size_of(ty), attribute("align").map_or(1, |align| align.number()))
            }
            None => {
                let ty = parameter.ty();
                (
                    kind(ty, &base_types[index], &accesses[index]),
                    unit.size_of(ty),
                    unit.alignment_of(ty).into(),
                )
            }
        };
        let offset = end.next_multiple_of(alignment.min(ALIGNMENT as u64));
        end = offset.saturating_add(size);
        u32::try_from(end)
            .map_err(|_| format!("the arguments of kernel '{}' are too large", kernel.name()))?;
        let is = |qualifier| qualifiers[index].contains(qualifier);
        Ok(Argument {
            name: names[index].clone(),
            type_name: types[index].clone(),
            kind,
            offset: offset as u32,
            size: size as u32,
            is_const: is("const"),
            is_restrict: is("restrict"),
            is_volatile: is("volatile"),
        })
    };
    kernel.parameters().enumerate().map(describe).collect()
}

fn kind(ty: Type, type_name: &str, access: &str) -> ArgumentKind {
    let access = match access {
        "write_only" => ImageAccess::WriteOnly,
        "read_write" => ImageAccess::ReadWrite,
        _ => ImageAccess::ReadOnly,
    };
    let image = |kind| ArgumentKind::Image(kind, access);
    match (ty.kind(), type_name) {
        (TypeKind::LLVMIntegerTypeKind, _) => ArgumentKind::Integer,
        (TypeKind::LLVMPointerTypeKind, _) => match ty.space() {
            space::LOCAL => ArgumentKind::Local,
            space::CONSTANT => ArgumentKind::Constant,
            _ => ArgumentKind::Global,
        },
        (_, "sampler_t") => ArgumentKind::Sampler,
        (_, "image1d_t") => image(ImageKind::Image1d),
        (_, "image1d_buffer_t") => image(ImageKind::Image1dBuffer),
        (_, "image1d_array_t") => image(ImageKind::Image1dArray),
        (_, "image2d_t") => image(ImageKind::Image2d),
        (_, "image2d_array_t") => image(ImageKind::Image2dArray),
        (_, "image3d_t") => image(ImageKind::Image3d),
        _ => ArgumentKind::Value,
    }
}

fn sizes(kernel: Value, attribute: &str) -> Option<[u32; 3]> {
    kernel.attachment(attribute).map(|sizes| std::array::from_fn(|dim| sizes[dim].integer() as u32))
}

fn attributes(kernel: Value) -> String {
    let sized = ["reqd_work_group_size", "work_group_size_hint"]
        .map(|name| sizes(kernel, name).map(|[x, y, z]| format!("{name}({x},{y},{z})")));
    let hint = kernel.attachment("vec_type_hint");
    let hint = hint.map(|hint| format!("vec_type_hint({})", type_name(hint[0].ty(), hint[1].integer() != 0)));
    let lanes = kernel
        .attachment("intel_reqd_sub_group_size")
        .map(|size| format!("intel_reqd_sub_group_size({})", size[0].integer()));
    sized.into_iter().chain([hint, lanes]).flatten().collect::<Vec<_>>().join(" ")
}

fn type_name(ty: Type, signed: bool) -> String {
    let scalar = ty.scalar();
    let (sign, name) = match scalar.kind() {
        TypeKind::LLVMHalfTypeKind => ("", "half"),
        TypeKind::LLVMFloatTypeKind => ("", "float"),
        TypeKind::LLVMDoubleTypeKind => ("", "double"),
        _ => {
            let name = match scalar.bits() {
                8 => "char",
                16 => "short",
                32 => "int",
                _ => "long",
            };
            (if signed { "" } else { "u" }, name)
        }
    };
    format!("{sign}{name}{}", ty.width().map(|width| width.to_string()).unwrap_or_default())
}
