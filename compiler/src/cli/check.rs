//! `ferrocl check`

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process;

use ferrocl_abi::check::{Fault, Finding};

use super::excerpt::{excerpt, printable};
use super::run::Run;
use super::{Outcome, watch};

const EXAMPLES: &str = "\
Examples:
  ferrocl check -- python3 script.py

The exit status is 1 if anything was found, and else the program's own.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    #[command(flatten)]
    program: Run,
}

impl Check {
    pub fn run(&self) -> Outcome<()> {
        let watched = watch::watch::<Finding>(self.program.command()?, "FERROCL_CHECK")?;
        let code = if watched.records.is_empty() { watched.exit_code() } else { 1 };
        let findings = once_per_place(watched.records);
        findings.iter().for_each(|finding| eprintln!("{}", report(finding)));
        eprintln!("ferrocl: {} found", counted(findings.len() as u64, "fault"));
        process::exit(code)
    }
}

/// Keeps the first finding of each place, with the count of them all.
fn once_per_place(findings: Vec<Finding>) -> Vec<Finding> {
    let mut places = BTreeMap::<_, Finding>::new();
    for finding in findings {
        let place = (finding.kernel.clone(), finding.site.position.clone(), finding.fault);
        places.entry(place).and_modify(|first| first.count += finding.count).or_insert(finding);
    }
    places.into_values().collect()
}

fn report(finding: &Finding) -> String {
    let Finding { kernel, site, fault, count, object, offset, size, .. } = finding;
    let [item, other] =
        [finding.global_id, finding.other_global_id].map(|[x, y, z]| format!("work-item ({x}, {y}, {z})"));
    let mut text = printable(&format!("{}: {fault} in kernel '{kernel}'", site.position))
        + "\n"
        + &excerpt(&site.position);
    let mut add = |line: String| writeln!(text, "  {}", printable(&line)).expect("a string takes any text");
    let bytes = counted(site.bytes.into(), "byte");
    match object {
        _ if *fault == Fault::Barrier => add(format!("{item} waits here")),
        Some(object) => add(format!(
            "{item}: {bytes} at offset {offset} of {object}, which has {}",
            counted(*size, "byte")
        )),
        None => add(format!("{item}: {bytes} at offset {offset} of a null pointer")),
    }
    match (fault, &finding.other_position) {
        (Fault::Race, Some(position)) => {
            add(format!("{other} has accessed it at {position}, with no barrier since"))
        }
        (Fault::Barrier, Some(position)) => add(format!("{other} waits at {position}")),
        (Fault::Barrier, None) => add(format!("{other} has ended")),
        _ => {}
    }
    add(counted(*count, "time"));
    text
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
