//! Which operations of the small IR, and which transformations of the SPMD passes, the cases have reached.

use std::collections::BTreeSet;
use std::sync::Mutex;

use ferrocl_ir::spmd::Transformation;
use ferrocl_ir::{Arith, AtomicOp, Conversion, LaneOp, Module, Op};
use strum::{VariantArray, VariantNames};

/// Starts each line by which a case's process reports.
const MARK: &str = "reached: ";

static REACHED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

fn name(op: Op) -> String {
    match op {
        Op::Arith(arith) => arith.to_string(),
        Op::Convert(conversion) => conversion.to_string(),
        Op::Atomic(atomic, ..) => format!("atomic.{atomic}"),
        Op::SubGroup(op, _) => format!("SubGroup.{}", <&str>::from(op)),
        other => <&str>::from(other).into(),
    }
}

/// In the process of a case.
pub fn report(modules: [&Module; 2], transformations: &BTreeSet<Transformation>) {
    let insts = modules
        .iter()
        .flat_map(|module| module.functions.values())
        .flat_map(|function| function.reachable_insts());
    let names: BTreeSet<_> = insts
        .map(|inst| name(inst.op))
        .chain(transformations.iter().map(|transformation| format!("{transformation:?}")))
        .collect();
    eprintln!("{MARK}{}", Vec::from_iter(names).join(" "));
}

/// Takes the reports from what such a process wrote.
pub fn collect(log: &str) {
    let names = log.lines().filter_map(|line| line.strip_prefix(MARK)).flat_map(str::split_whitespace);
    REACHED.lock().unwrap().extend(names.map(String::from));
}

/// What no case has reached since this was last asked.
pub fn take_unreached() -> Vec<String> {
    // The first four have kinds, and the last stands only between two passes.
    let plain = Op::VARIANTS
        .iter()
        .filter(|name| !["Arith", "Convert", "Atomic", "SubGroup", "Unanimous"].contains(name));
    let all = plain
        .map(ToString::to_string)
        .chain(Arith::VARIANTS.iter().map(ToString::to_string))
        .chain(Conversion::VARIANTS.iter().map(ToString::to_string))
        .chain(AtomicOp::VARIANTS.iter().map(|atomic| format!("atomic.{atomic}")))
        .chain(LaneOp::VARIANTS.iter().map(|op| format!("SubGroup.{op}")))
        .chain(Transformation::VARIANTS.iter().map(|transformation| format!("{transformation:?}")));
    let reached = std::mem::take(&mut *REACHED.lock().unwrap());
    all.filter(|name| !reached.contains(name)).collect()
}
