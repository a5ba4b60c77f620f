//! Programs from SPIR-V.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cl_sys::*;
use spirv::{Capability, Decoration, LinkageType, Op, StorageClass};

use crate::assembler;
use crate::programs::{binary, from_binary, link, object, result};
use crate::support::{Rig, build, kernel_of, platform, set_argument};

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

/// What one group leaves in `%out`, which starts with each work-item's id.
fn output(rig: Rig, program: cl_program, size: usize) -> Vec<i32> {
    assert_eq!(build(program, ""), CL_SUCCESS, "{}", rig.log(program));
    let (kernel, out) = (kernel_of(program), rig.buffer(&Vec::from_iter(0..size as i32)));
    set_argument(kernel, 0, out);
    ok!(clSetKernelArg(kernel, 1, 4, null()));
    assert_eq!(rig.launch(kernel, &[size], &[size]), CL_SUCCESS);
    rig.read(out)
}

/// The `%result` of one work-item.
fn result_of(decorations: &str, head: &str, body: &str) -> i32 {
    let (rig, words) =
        (Rig::new(), assembler::module(decorations, head, &format!("{body}; Store %out %result")));
    output(rig, load(rig, &words).unwrap(), 1)[0]
}

#[test]
fn an_alignment_may_be_a_constant_and_come_from_a_group() {
    let decorations =
        "DecorateId %group AlignmentId %amount; %group = DecorationGroup; GroupDecorate %group %a %b;
        DecorateId %c AlignmentId %amount; DecorateId %d AlignmentId %amount";
    let head =
        "%amount = SpecConstantOp %int ShiftLeftLogical %1 %9; %private_int = TypePointer Function %int";
    for (pointer, class) in [("global", "CrossWorkgroup"), ("local", "Workgroup"), ("private", "Function")] {
        let each = |line: &dyn Fn(&str) -> String| ["a", "b", "c", "d"].map(line).concat();
        let variables = each(&|name| format!("%{name} = Variable %{pointer}_int {class};"));
        let (outer, inner) = if class == "Function" { ("", &*variables) } else { (&*variables, "") };
        let addresses = each(&|name| format!("%at_{name} = ConvertPtrToU %int %{name};"));
        let body = format!(
            "{inner} {addresses} %ab = BitwiseOr %int %at_a %at_b; %cd = BitwiseOr %int %at_c %at_d;
            %result = BitwiseOr %int %ab %cd"
        );
        assert_eq!(result_of(decorations, &format!("{head}; {outer}"), &body) % 512, 0, "{class}");
    }
}

#[test]
fn a_specialization_constant_may_get_its_id_from_a_group() {
    let decorations = "Decorate %group SpecId 3; %group = DecorationGroup; GroupDecorate %group %a %b";
    let head = "%a = SpecConstant %int 1; %b = SpecConstant %int 2";
    let (rig, words) =
        (Rig::new(), assembler::module(decorations, head, "%ab = IMul %int %a %b; Store %out %ab"));
    let program = load(rig, &words).unwrap();
    assert_eq!(specialize(program, 3, 5), CL_SUCCESS);
    assert_eq!(output(rig, program, 1), [25]);
}

#[test]
fn operations_on_constants_initialize_variables() {
    let head = "%int2 = TypeVector %int 2; %float2 = TypeVector %float 2; %half = TypeFloat 16; %bool2 = TypeVector %bool 2;
        %m7 = SpecConstant %int -7; %x = SpecConstant %float -7.0; %y = SpecConstant %float 4.0;
        %pair = SpecConstantComposite %int2 %m7 %4; %xy = SpecConstantComposite %float2 %x %y;
        %yy = SpecConstantComposite %float2 %y %y; %yes = SpecConstantTrue %bool; %no = SpecConstantFalse %bool";
    let float = |value: f32| value.to_bits().cast_signed();
    let cases = [
        ("%float FRem %x %y", float(-3.0)),
        ("%float FMod %x %y", float(1.0)),
        ("%float2 FMod %xy %yy, %float CompositeExtract %last 0", float(1.0)),
        ("%float FDiv %x %y, %float FNegate %last, %float FSub %last %y", float(-2.25)),
        ("%half FConvert %x, %int ConvertFToS %last", -7),
        ("%int SMod %m7 %4", 1),
        ("%int SRem %m7 %4, %int SNegate %last, %int Not %last", -4),
        ("%long SConvert %m7, %long ShiftRightLogical %last %8, %int UConvert %last", -1),
        ("%int UMod %m7 %4, %float ConvertUToF %last, %int Bitcast %last", float(1.0)),
        (
            "%int2 VectorShuffle %pair %pair 3 0, %int2 CompositeInsert %9 %last 1, %int CompositeExtract %last 0",
            4,
        ),
        ("%bool2 SLessThan %pair %pair, %bool CompositeExtract %last 1, %int Select %last %1 %2", 2),
        ("%bool LogicalNot %no, %bool LogicalEqual %last %yes, %int Select %last %1 %2", 1),
    ];
    for (steps, expected) in cases {
        let steps: Vec<_> = steps.split(", ").collect();
        let define = |(index, step): (usize, &&str)| {
            format!(
                "%step{} = SpecConstantOp {};",
                index + 1,
                step.replace("%last", &format!("%step{index}"))
            )
        };
        let constants: String = steps.iter().enumerate().map(define).collect();
        let (count, ty) = (steps.len(), steps[steps.len() - 1].split(' ').next().unwrap());
        let head = format!(
            "{head}; {constants} %pointer = TypePointer UniformConstant {ty};
            %variable = Variable %pointer UniformConstant %step{count}"
        );
        let body = format!("%value = Load {ty} %variable; %result = Bitcast %int %value");
        assert_eq!(result_of("", &head, &body), expected, "{steps:?}");
    }
}

#[test]
fn each_bool_of_a_vector_in_memory_has_an_address() {
    for class in ["Function", "CrossWorkgroup"] {
        let variable = format!("%all = Variable %to_whole {class} %first");
        let (outer, inner) = if class == "Function" { ("", &*variable) } else { (&*variable, "") };
        let head = format!(
            "%bool4 = TypeVector %bool 4; %int4 = TypeVector %int 4; %rows = TypeArray %bool4 %2;
            %whole = TypeStruct %bool %rows; %to_whole = TypePointer {class} %whole; %to_bool = TypePointer {class} %bool;
            %yes = ConstantTrue %bool; %no = ConstantFalse %bool; %none = ConstantNull %bool4;
            %some = ConstantComposite %bool4 %no %no %yes %yes; %both = ConstantComposite %rows %none %some;
            %first = ConstantComposite %whole %yes %both; %weights = ConstantComposite %int4 %1 %2 %4 %8;
            %zeros = ConstantNull %int4; %ones = ConstantComposite %int4 %1 %1 %1 %1; {outer}"
        );
        let body = format!(
            "{inner}; %zero = Load %int %out; %one = IAdd %int %zero %1;
            %last = AccessChain %to_bool %all %1 %one %3; %set = Load %bool %last; Store %last %no;
            %second = AccessChain %to_bool %all %1 %1 %one; Store %second %set;
            %loaded = Load %whole %all; %flag = CompositeExtract %bool %loaded 0;
            %changed = CompositeInsert %whole %flag %loaded 1 1 0; %row = CompositeExtract %bool4 %changed 1 1;
            %bits = Select %int4 %row %weights %zeros; %result = UDot %int %bits %ones"
        );
        assert_eq!(result_of("", &head, &body), 0b0111, "{class}");
    }
}

#[test]
fn groups_work_on_each_component_of_a_vector() {
    type ById = fn(i32) -> i32;
    let head = "%int3 = TypeVector %int 3; %bool3 = TypeVector %bool 3; %to_id = TypePointer Input %int;
        %id_variable = Variable %to_id Input; %ones = ConstantComposite %int3 %1 %1 %1; %zeros = ConstantNull %int3";
    let as_numbers = "%moved = Select %int3 %answer %ones %zeros";
    // The scope 2 is a work-group, and 3 a sub-group.
    let cases: [(&str, ById); _] = [
        ("%moved = GroupNonUniformRotateKHR %int3 %3 %ids %1", |id| (id + 1) % 16),
        ("%moved = GroupNonUniformRotateKHR %int3 %3 %ids %1 %4", |id| id & !3 | (id + 1) & 3),
        ("%moved = GroupNonUniformShuffleXor %int3 %3 %ids %5", |id| id ^ 5),
        ("%moved = SubgroupShuffleXorINTEL %int3 %ids %5", |id| id ^ 5),
        ("%moved = SubgroupShuffleDownINTEL %int3 %ids %ids %2", |id| (id + 2) % 16),
        ("%moved = GroupNonUniformBroadcastFirst %int3 %3 %ids", |_| 0),
        ("%moved = GroupBroadcast %int3 %2 %ids %7", |_| 7),
        ("%moved = GroupIAdd %int3 %2 InclusiveScan %ids", |id| id * (id + 1) / 2),
        ("%moved = GroupNonUniformUMax %int3 %3 ClusteredReduce %ids %4", |id| id | 3),
        (&format!("%answer = GroupNonUniformLogicalOr %bool3 %3 InclusiveScan %is_one; {as_numbers}"), |id| id.min(1)),
        (
            &format!(
                "%same = GroupNonUniformAllEqual %bool %3 %ones; %other = GroupNonUniformAllEqual %bool %3 %ids;
                %right = LogicalNotEqual %bool %same %other; %answer = CompositeConstruct %bool3 %right %right %right;
                {as_numbers}"
            ),
            |_| 1,
        ),
    ];
    for (operation, expected) in cases {
        let body = format!(
            "%id = Load %int %id_variable; %ids = CompositeConstruct %int3 %9 %id %9; %is_one = IEqual %bool3 %ids %ones;
            {operation}; %middle = CompositeExtract %int %moved 1; %own = PtrAccessChain %global_int %out %id;
            Store %own %middle"
        );
        let words = assembler::module("Decorate %id_variable BuiltIn SubgroupLocalInvocationId", head, &body);
        let rig = Rig::new();
        assert_eq!(
            output(rig, load(rig, &words).unwrap(), 16),
            Vec::from_iter((0..16).map(expected)),
            "{operation}"
        );
    }
}

#[test]
fn an_argument_past_its_greatest_offset_is_refused() {
    let decorations = "Decorate %out MaxByteOffset 16; DecorateId %shared MaxByteOffsetId %limit";
    let (rig, words) =
        (Rig::new(), assembler::module(decorations, "%limit = SpecConstantOp %int IMul %8 %8", ""));
    let [built, compiled] = [(); 2].map(|()| load(rig, &words).unwrap());
    assert_eq!(build(built, ""), CL_SUCCESS);
    let saved = from_binary(rig, &binary(built)).unwrap();
    assert_eq!(build(saved, ""), CL_SUCCESS);
    ok!(clCompileProgram(compiled, 0, null(), null(), 0, null(), null(), None, null_mut()));
    for kernel in [built, saved, link(rig, &[compiled], c"").0].map(kernel_of) {
        let expected = [CL_SUCCESS, opencl_sys::CL_MAX_SIZE_RESTRICTION_EXCEEDED];
        assert_eq!([16, 17].map(|size| set_argument(kernel, 0, rig.buffer(&vec![0u8; size]))), expected);
        assert_eq!([64, 65].map(|size| call!(clSetKernelArg(kernel, 1, size, null()))), expected);
    }
}
