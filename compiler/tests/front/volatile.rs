//! SPIR-V's `Volatile` decoration.

#[path = "../../../tests/support/assembler.rs"]
mod assembler;

use ferrocl_abi::facts::Facts;
use ferrocl_compiler::front;
use ferrocl_compiler::pipeline::Compilation;
use ferrocl_protocol::message::{Language, Source};

use crate::cpu;
use crate::source;

const HEAD: &str = "%pair = TypeStruct %int %int; %global_pair = TypePointer CrossWorkgroup %pair;
    %both = Variable %global_pair CrossWorkgroup; %generic_int = TypePointer Generic %int;
    %holder = TypePointer Function %global_int; %passing = TypeFunction %global_int %global_int;
    %pass = Function %global_int 0 %passing; %taken = FunctionParameter %global_int; %first = Label;
    ReturnValue %taken; FunctionEnd";

/// Whether a load through `%pointer` stays, though nothing uses it.
fn keeps_load(decorations: &str, body: &str, ty: &str) -> bool {
    let words = assembler::module(decorations, HEAD, &format!("{body}; %unused = Load {ty} %pointer"));
    let bytes: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    let program = &front::build(&Source { language: Language::SpirV, ..source(bytes, "") }).unwrap().program;
    let compilation = Compilation { program, kernel: "k", facts: &Facts::default(), cpu: cpu(32) };
    compilation.work_item_ir().unwrap().to_string().contains(".volatile")
}

#[test]
fn it_holds_for_every_pointer_that_is_made_of_a_parameter() {
    let ways = [
        "%pointer = CopyObject %global_int %out",
        "%next = PtrAccessChain %global_int %out %1; %pointer = PtrCastToGeneric %generic_int %next",
        "%kept = Variable %holder Function; Store %kept %out; %pointer = Load %global_int %kept",
        "%pointer = FunctionCall %global_int %pass %out",
        "Branch %later; %later = Label; %pointer = Phi %global_int %out %start",
    ];
    for way in ways {
        assert!(keeps_load("Decorate %out Volatile", way, "%int"), "{way}");
        assert!(!keeps_load("Decorate %shared Volatile", way, "%int"), "{way}");
    }
}

#[test]
fn it_holds_for_variables_and_members() {
    let group = "Decorate %group Volatile; %group = DecorationGroup";
    let cases = [
        ("Decorate %both Volatile", [true, true, true]),
        (&format!("{group}; GroupDecorate %group %both"), [true, true, true]),
        ("MemberDecorate %pair 1 Volatile", [false, true, true]),
        (&format!("{group}; GroupMemberDecorate %group %pair 0"), [true, false, true]),
        (group, [false, false, false]),
    ];
    let loads = [
        ("%pointer = AccessChain %global_int %both %0", "%int"),
        ("%pointer = AccessChain %global_int %both %1", "%int"),
        ("%pointer = CopyObject %global_pair %both", "%pair"),
    ];
    for (decorations, expected) in cases {
        assert_eq!(loads.map(|(body, ty)| keeps_load(decorations, body, ty)), expected, "{decorations}");
    }
}
