//! `ferrocl explain`

use std::io::{self, Write};

use ferrocl_abi::facts::{Effort, Facts};
use ferrocl_ir::Location;
use ferrocl_ir::spmd::remark::{Event, Pattern, Remark};
use ferrocl_ir::spmd::{self, Gang, Lowered, Report, Transformation};

use super::Outcome;
use super::excerpt::printable;
use super::input::Input;
use crate::front::SOURCE;

const EXAMPLES: &str = "\
Examples:
  ferrocl explain kernels.cl
  ferrocl explain kernels.cl --kernel blur --local-size 16,16 --argument width=1920

A kernel that has proved hot is compiled for the facts of its launches, so give those that you know.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Explain {
    #[command(flatten)]
    input: Input,
}

impl Explain {
    pub fn run(&self) -> Outcome<()> {
        self.input.for_each_kernel(&self.input.build("-g")?, Effort::Thorough, |variant| {
            let mut lines = vec![format!("kernel {}", variant.kernel)];
            let mut lowered = variant.vector_ir()?;
            lines.extend(summary(&lowered.report));
            if lowered.report.transformations.contains(&Transformation::Scalar) {
                // Quick code has lanes wherever it may.
                let facts = Facts { effort: Effort::Quick, ..variant.facts.clone() };
                lowered = spmd::lower(variant.work_item_ir()?, &facts, variant.cpu.target());
                if lowered.report.transformations.contains(&Transformation::Scalar) {
                    lowered.report.remarks.clear();
                    lines.push("  the range is only one".into());
                } else {
                    lines.push(
                        "  lanes would cost more than they gain, and this is what they would do".into(),
                    );
                }
            }
            lines.extend(self.remarks(&lowered));
            let text: String = lines.iter().map(|line| printable(line) + "\n").collect();
            Ok(writeln!(io::stdout(), "{text}")?)
        })
    }

    fn remarks(&self, Lowered { module, report, .. }: &Lowered) -> Vec<String> {
        let mut lines = Vec::new();
        let position = |location: Location| {
            let mut position = module.source.position(location);
            if position.file == SOURCE {
                position.file = self.input.file.display().to_string();
            }
            position
        };
        let remarks: Vec<_> = report.remarks.iter().collect();
        let line_of = |remark: &Remark| Location { column: 0, ..remark.location };
        for of_line in remarks.chunk_by(|a, b| line_of(a) == line_of(b)) {
            let line = position(of_line[0].location);
            lines.push(match line.line {
                0 => line.to_string(),
                number => format!("{}:{number}: {}", line.file, line.text.trim()),
            });
            for Remark { location, event, cause } in of_line {
                // LLVM forgets the place of what it moves out of a loop.
                let at = |origin: Location| {
                    if origin.is_known() { format!(" at {}", position(origin)) } else { String::new() }
                };
                let cause = cause.map(|(cause, origin)| format!(", because of {cause}{}", at(origin)));
                let column = if location.column == 0 {
                    String::new()
                } else {
                    format!("column {}: ", location.column)
                };
                lines.push(format!("  {column}{}{}", describe(*event), cause.unwrap_or_default()));
            }
        }
        lines
    }
}

fn summary(Report { gangs, transformations, .. }: &Report) -> Vec<String> {
    let mut lines: Vec<_> = gangs
        .iter()
        .filter(|&&gang| gang != Gang::SCALAR)
        .map(|gang| format!("  a gang is {gang}"))
        .collect();
    lines.dedup();
    lines.extend(transformations.iter().map(|transformation| format!("  {transformation}")));
    lines
}

fn describe(event: Event) -> String {
    let (access, by_lane, pattern) = match event {
        Event::DivergentBranch => return "the branch diverges".into(),
        Event::DivergentLoop => return "the loop diverges".into(),
        Event::AtomicInTurns => return "lanes take turns at the atomic".into(),
        Event::Load(pattern) => ("load", "gather", pattern),
        Event::Store(pattern) => ("store", "scatter", pattern),
    };
    match pattern {
        Pattern::Shared => format!("one {access} for all lanes"),
        Pattern::Contiguous => format!("contiguous {access}"),
        Pattern::Strided(bytes) => format!("strided {access}, with lanes {bytes} bytes apart"),
        Pattern::Distant(bytes) => format!("{by_lane}, because lanes are {bytes} bytes apart"),
        Pattern::Table => "look-up in a table that fits registers".into(),
        Pattern::Tested => format!("{by_lane} unless a test finds the lanes close together"),
        Pattern::Scattered => by_lane.into(),
    }
}
