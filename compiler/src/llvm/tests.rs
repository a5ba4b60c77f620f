use super::*;

/// The first instruction of a function whose result is that instruction's.
fn with_sum(test: impl FnOnce(Value)) {
    let context = Context::create();
    let text = "define i32 @f(i32 %a) {\n %sum = add i32 %a, 1\n ret i32 %sum\n}";
    test(Unit::parse(&context, c"", text).unwrap().instructions().next().unwrap());
}

#[test]
#[should_panic = "`callee` of the wrong kind of object"]
fn a_method_refuses_another_kind_of_value() {
    with_sum(|sum| _ = sum.callee());
}

#[test]
#[should_panic = "there is no operand 2"]
fn an_operand_must_exist() {
    with_sum(|sum| _ = sum.operand(2));
}

#[test]
#[should_panic = "erased while it is in use"]
fn an_instruction_that_is_used_cannot_be_erased() {
    with_sum(|sum| sum.erase());
}
