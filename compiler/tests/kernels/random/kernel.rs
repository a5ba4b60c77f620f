//! Puts a random case together: directives, helper functions and the kernel.

use std::collections::BTreeSet;

use super::control::UNREACHABLE;
use super::launch;
use super::lock::Lock;
use super::scope::{Declaration, Exit, Program, Role, Scope, identifiers};
use super::tape::Tape;
use super::types::{Type, UINT};

const PRAGMA: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

pub fn case(tape: &Tape) -> String {
    let variants = tape.nested("variants", || launch::variants(tape));
    let variants: String = variants.iter().map(|variant| format!("//> variant {variant}\n")).collect();
    let (range, modern) = (tape.nested("range", || launch::range(tape)), tape.chance(50));
    let program = Program {
        tape,
        range: tape
            .nested("cut", || if tape.chance(35) && modern { launch::cut(tape, range) } else { range }),
        grouped: tape.chance(50),
        modern,
        has_early_exits: tape.chance(20),
        is_misaligned: tape.chance(20),
        lock: tape.nested("lock", || tape.chance(10).then(|| Lock::random(tape, modern))),
        statements_left: tape.weighted(&[(55, 1), (33, 3), (11, 7), (1, 20)]).into(),
        palette: [UINT]
            .into_iter()
            .chain((0..2).map(|_| tape.nested("type", || Type::random(tape))))
            .collect(),
        declarations: Default::default(),
        functions: Default::default(),
        next_number: Default::default(),
    };
    let (arguments, body) = with_declarations(&program, body(&program));
    let directives: String = arguments.iter().map(|argument| &*argument.directive).collect();
    let parameters: Vec<_> =
        arguments.iter().map(|argument| format!("{} {}", argument.ty, argument.name)).collect();
    let size = tape.weighted(&[(4, 16), (1, 4), (2, 8), (2, 32)]);
    let has_lanes = body.contains("sub_group") || program.functions.borrow().contains("sub_group");
    let attribute = if has_lanes {
        format!("__attribute__((intel_reqd_sub_group_size({size})))\n")
    } else {
        String::new()
    };
    let options = tape.nested("options", || launch::options(tape, modern));
    let code = format!(
        "{}{attribute}kernel void test({}) {{\n{body}}}\n",
        program.functions.borrow(),
        parameters.join(", ")
    );
    let code = without_unused_types(&(tidy_functions(&code) + &code));
    format!(
        "{options}{}{directives}{variants}\n{PRAGMA}\n{}",
        launch::directive(&program.range),
        indented(&code)
    )
}

/// A part in which the group stays together, a part in which it need not, and a digest of the variables.
fn body(program: &Program) -> String {
    let tape = program.tape;
    let (terms, places, counters, pointers, twins, exits) = Default::default();
    let mut scope = Scope {
        program,
        tape,
        terms,
        places,
        counters,
        pointers,
        twins,
        exits,
        together: true,
        loops: 0,
        depth: 0,
    };
    scope.declare_everything();
    // As on a GPU, work-items that have returned do not hold up a barrier.
    let returns = Exit { statement: "return".into(), together: !program.has_early_exits };
    let together = Scope { exits: vec![returns], ..scope.clone() }.block();
    let apart = Scope { together: false, ..scope.clone() }.with_exit("return");
    let apart = if tape.chance(25) { apart.with_exit(UNREACHABLE) } else { apart }.block();
    let statements = together + &apart;

    let mut digest = String::new();
    for place in
        scope.places.iter().filter(|place| matches!(place.role, Role::Private | Role::Uniform | Role::Shared))
    {
        tape.nested("digest", || {
            let start_of_write = place.write.split(['@', '#']).next().unwrap_or_default();
            if tape.chance(90) && statements.contains(start_of_write) {
                let element = place.ty.element();
                let value = element.tidy(&element.convert(tape, place.ty, &scope.read(place, false)));
                let bits = format!("as_{}(({element}){value})", element.unsigned());
                let halves =
                    if element.scalar.bits() == 64 { format!("{bits} + ({bits} >> 32)") } else { bits };
                digest += &format!("result[item] = result[item] * 31 + {halves};\n");
            }
        });
    }
    statements + &digest
}

/// Puts the setup that the body needs in front of it, and gives the arguments that it needs.
fn with_declarations(program: &Program, mut body: String) -> (Vec<Declaration>, String) {
    let mut arguments = Vec::new();
    for declaration in program.declarations.take().into_iter().rev() {
        if identifiers(&body).contains(&*declaration.name) {
            body.insert_str(0, &declaration.setup);
            if !declaration.directive.is_empty() {
                arguments.insert(0, declaration);
            }
        }
    }
    (arguments, body)
}

fn tidy_functions(code: &str) -> String {
    let types: BTreeSet<_> =
        identifiers(code).into_iter().filter_map(|name| name.strip_prefix("tidy_")).collect();
    types.into_iter().map(Type::tidy_function).collect()
}

fn without_unused_types(code: &str) -> String {
    let is_unused = |line: &str| {
        let name = line
            .strip_prefix("typedef")
            .and_then(|line| line.trim_end_matches([';', '\n']).rsplit(' ').next());
        name.is_some_and(|name| code.matches(name).count() == 1)
    };
    code.split_inclusive('\n').filter(|line| !is_unused(line)).collect()
}

fn indented(code: &str) -> String {
    let mut depth = 0;
    let indent = |line: &str| {
        depth -= usize::from(line.starts_with('}'));
        let indented = format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
        indented
    };
    code.lines().map(indent).collect()
}
