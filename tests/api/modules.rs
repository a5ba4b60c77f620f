//! Programs from SPIR-V.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cl_sys::*;
use spirv::{Capability, Decoration, LinkageType, Op, StorageClass};

use crate::programs::{link, object, result};
use crate::support::{Rig, build, platform};

/// Kernel `k` stores `scale(base * 3)`, where `base` is specialization constant 7. `scale` is imported.
fn module() -> Vec<u32> {
    let [
        void,
        int,
        pointer,
        of_pointer,
        of_int,
        base,
        three,
        product,
        scale,
        kernel,
        out,
        taken,
        label,
        scaled,
    ] = std::array::from_fn(|index| index as u32 + 1);
    let name = |text: &[u8; 4]| u32::from_le_bytes(*text);
    let instructions: [(Op, &[u32]); _] = [
        (Op::Capability, &[Capability::Addresses as u32]),
        (Op::Capability, &[Capability::Kernel as u32]),
        (Op::Capability, &[Capability::Linkage as u32]),
        (Op::MemoryModel, &[2, 2]),
        (Op::EntryPoint, &[6, kernel, name(b"k\0\0\0")]),
        (Op::Decorate, &[base, Decoration::SpecId as u32, 7]),
        (
            Op::Decorate,
            &[
                scale,
                Decoration::LinkageAttributes as u32,
                name(b"scal"),
                name(b"e\0\0\0"),
                LinkageType::Import as u32,
            ],
        ),
        (Op::TypeVoid, &[void]),
        (Op::TypeInt, &[int, 32, 0]),
        (Op::TypePointer, &[pointer, StorageClass::CrossWorkgroup as u32, int]),
        (Op::TypeFunction, &[of_pointer, void, pointer]),
        (Op::TypeFunction, &[of_int, int, int]),
        (Op::SpecConstant, &[int, base, 2]),
        (Op::Constant, &[int, three, 3]),
        (Op::SpecConstantOp, &[int, product, Op::IMul as u32, base, three]),
        (Op::Function, &[int, scale, 0, of_int]),
        (Op::FunctionParameter, &[int, taken]),
        (Op::FunctionEnd, &[]),
        (Op::Function, &[void, kernel, 0, of_pointer]),
        (Op::FunctionParameter, &[pointer, out]),
        (Op::Label, &[label]),
        (Op::FunctionCall, &[int, scaled, scale, product]),
        (Op::Store, &[out, scaled]),
        (Op::Return, &[]),
        (Op::FunctionEnd, &[]),
    ];
    let words = instructions
        .iter()
        .flat_map(|&(op, operands)| [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat());
    [spirv::MAGIC_NUMBER, 0x1_0400, 0, scaled + 1, 0].into_iter().chain(words).collect()
}

fn load(rig: Rig, words: &[u32]) -> Result<cl_program, cl_int> {
    create!(clCreateProgramWithIL(rig.context, words.as_ptr().cast(), size_of_val(words)))
}

/// The system's loader may be older than this function.
fn specialize<T>(program: cl_program, id: cl_uint, value: T) -> cl_int {
    let address = extension!(clIcdGetFunctionAddressForPlatformKHR as clIcdGetFunctionAddressForPlatformKHR_t(platform(), c"clSetProgramSpecializationConstant".as_ptr()));
    // SAFETY: the function has this type, and the value this size.
    unsafe {
        std::mem::transmute::<*mut c_void, extern "C" fn(cl_program, cl_uint, usize, *const c_void) -> cl_int>(
            address,
        )(program, id, size_of::<T>(), (&raw const value).cast())
    }
}

fn linked_result(rig: Rig, program: cl_program) -> i32 {
    ok!(clCompileProgram(program, 0, null(), null(), 0, null(), null(), None, null_mut()));
    let (linked, code) = link(rig, &[program, object(rig, "int scale(int x) { return 100 * x; }", &[])], c"");
    assert_eq!(code, CL_SUCCESS, "{}", rig.log(linked));
    result(rig, linked)
}

#[test]
fn a_module_is_specialized_and_linked_with_source() {
    let (rig, words) = (Rig::new(), module());
    let program = load(rig, &words).unwrap();
    assert_eq!(linked_result(rig, program), 600);
    assert_eq!(
        [specialize(program, 8, 1), specialize(program, 7, 1u8), specialize(program, 7, -5)],
        [opencl_sys::CL_INVALID_SPEC_ID, CL_INVALID_VALUE, CL_SUCCESS]
    );
    assert_eq!(linked_result(rig, program), -1500);
    assert_eq!(query_all!(u32, clGetProgramInfo(program, CL_PROGRAM_IL)), Ok(words));
    assert_eq!(specialize(rig.source(" "), 7, 1), CL_INVALID_PROGRAM);
}

#[test]
fn either_byte_order_is_read() {
    let (rig, swapped) = (Rig::new(), module().into_iter().map(u32::swap_bytes).collect::<Vec<_>>());
    assert_eq!(linked_result(rig, load(rig, &swapped).unwrap()), 600);
}

#[test]
fn a_module_that_is_cut_short_is_refused() {
    let (rig, words) = (Rig::new(), module());
    // Up to the memory model it is a whole module, with nothing in it.
    let accepted: Vec<_> =
        (0..words.len()).filter(|&length| load(rig, &words[..length]) != Err(CL_INVALID_VALUE)).collect();
    assert_eq!(accepted, [14]);
}

#[test]
fn a_faulty_module_fails_its_build_with_a_reason() {
    let rig = Rig::new();
    let faults = [
        (6, Capability::Pipes as u32, "OpCapability at word 5: the device does not support Pipes"),
        (module().len() - 3, 99, "OpStore at word 84: %99 is no value here"),
        (0, spirv::MAGIC_NUMBER, "undefined function 'scale'"),
    ];
    for (position, word, reason) in faults {
        let mut words = module();
        words[position] = word;
        let program = load(rig, &words).unwrap();
        assert_eq!(build(program, ""), CL_BUILD_PROGRAM_FAILURE);
        assert!(rig.log(program).contains(reason), "{}", rig.log(program));
    }
}
