//! Checks a case: the interpreter against the directives, and native code against the interpreter.

mod case;
pub mod coverage;
mod guarded;
mod isolate;
mod kernel;
mod run;
mod translate;
mod variant;

use std::collections::hash_map::{Entry, HashMap};

use ferrocl_abi::facts::{Effort, Facts};
use ferrocl_ir::Module;
use ferrocl_ir::interpret::Fault;
use ferrocl_ir::text::number_text;
use ferrocl_os::arch::CpuLevel;

pub use case::Language;
use case::{Argument, Case, Launch, Pattern};
pub use isolate::{Failure, Kind};
use isolate::{TO_COMPILE, TO_RUN, isolate, step};
use kernel::Kernel;
use run::{Output, Schedule};
pub use variant::{OPTIONS, Variant};

pub fn check(text: &str, language: Language) -> Result<(), Failure> {
    isolate(|| {
        step("the front end", TO_COMPILE);
        let case = Case::parse(text, language).map_err(|error| Kind::BadCase.because(error))?;
        let kernel = Kernel::build(&case)?;
        let mut variants = if case.variants.is_empty() { Variant::usual() } else { case.variants.clone() };
        variants.retain(|variant| Some(variant.cpu) <= CpuLevel::of_host());
        // Only levels that differ in FMA may differ in their results.
        for alike in variants.chunk_by(|a, b| a.cpu.has_fma() == b.cpu.has_fma()) {
            step(&format!("the reference for {}", alike[0].cpu), TO_COMPILE);
            let module = kernel.work_item(None, alike[0].cpu)?;
            let references: Vec<Output> = (case.launches.iter().zip(1..))
                .map(|(launch, number)| reference(&module, &kernel, launch, number))
                .collect::<Result<_, _>>()?;
            alike.iter().try_for_each(|variant| check_variant(&case, &kernel, variant, &references))?;
        }
        Ok(())
    })
}

fn reference(module: &Module, kernel: &Kernel, launch: &Launch, number: usize) -> Result<Output, Failure> {
    step(&format!("the interpreter, launch {number}"), TO_RUN);
    let output = run::interpreted(module, kernel, launch).map_err(|trap| match trap.fault {
        Fault::StepLimit => Kind::TooLong.because(trap),
        _ => Kind::BadCase.because(trap),
    })?;
    let mut expected = Output { elements: output.elements.clone(), prints: output.prints.clone() };
    for expectation in &launch.expected {
        let elements = &mut expected.elements[expectation.argument][expectation.first..];
        elements[..expectation.elements.len()].copy_from_slice(&expectation.elements);
    }
    if !launch.prints.is_empty() {
        expected.prints = launch.prints.clone();
        expected.prints.sort();
    }
    compare(launch, &output, &expected).map_err(|difference| Kind::WrongResult.because(difference))?;
    Ok(output)
}

fn check_variant(
    case: &Case,
    kernel: &Kernel,
    variant: &Variant,
    references: &[Output],
) -> Result<(), Failure> {
    let signature = &kernel.signature;
    let mut compilations = HashMap::new();
    for ((launch, expected), number) in case.launches.iter().zip(references).zip(1..) {
        let facts = variant.facts(signature, launch);
        let compiled = match compilations.entry(facts) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                step(&format!("compiling for {variant}, launch {number}"), TO_COMPILE);
                let compiled = kernel.compile(new.key(), variant)?;
                if case.language != Language::SpirV {
                    check_patterns(&case.patterns, new.key(), &compiled.vector)?;
                }
                new.insert(compiled)
            }
        };
        for schedule in Schedule::several(&launch.range, signature.observes_groups) {
            step(&format!("running {variant}, launch {number}, {schedule:?}"), TO_RUN);
            let found = run::native(&compiled.code, kernel, launch, &schedule);
            let found = found.ok_or(Kind::WrongResult.because("it wrote beside its memory"))?;
            compare(launch, &found, expected).map_err(|difference| {
                let simplified = run::interpreted(&compiled.work_item, kernel, launch);
                let was_right = simplified.is_ok_and(|output| compare(launch, &output, expected).is_ok());
                let verdict = if was_right { "still right" } else { "already wrong" };
                Kind::WrongResult
                    .because(format!("{difference}\nthe simplified work-item module is {verdict}"))
            })?;
        }
    }
    Ok(())
}

fn check_patterns(patterns: &[Pattern], facts: &Facts, vector: &Module) -> Result<(), Failure> {
    let applies =
        |pattern: &&Pattern| facts.compact && (facts.effort == Effort::Thorough || !pattern.thorough_only);
    for pattern in patterns.iter().filter(applies) {
        let text = vector.to_string();
        if text.contains(&pattern.text) != pattern.wanted {
            let fault = if pattern.wanted { "lacks" } else { "has" };
            return Err(Kind::WrongIr.because(format!("the vector IR {fault} `{}`\n{text}", pattern.text)));
        }
    }
    Ok(())
}

fn compare(launch: &Launch, found: &Output, expected: &Output) -> Result<(), String> {
    for (argument, (found, expected)) in
        launch.arguments.iter().zip(found.elements.iter().zip(&expected.elements))
    {
        compare_elements(argument, found, expected)?;
    }
    if found.prints != expected.prints {
        return Err(format!("it prints {:?} instead of {:?}", found.prints, expected.prints));
    }
    Ok(())
}

fn compare_elements(argument: &Argument, found: &[u64], expected: &[u64]) -> Result<(), String> {
    let wrong: Vec<usize> = (0..found.len()).filter(|&at| found[at] != expected[at]).collect();
    if wrong.is_empty() {
        return Ok(());
    }
    let text = |bits| number_text(argument.element, bits);
    let line = |&at: &usize| {
        format!("\n  {}[{at}] is {}, not {}", argument.name, text(found[at]), text(expected[at]))
    };
    Err(format!(
        "{} of {} elements differ{}",
        wrong.len(),
        found.len(),
        wrong.iter().take(4).map(line).collect::<String>()
    ))
}
