//! The SPMD passes: from what one work-item does to a function that runs a range of work-groups.
//!
//! `docs/vectorizer.md` takes a kernel through all of them.

mod alignment;
mod burden;
mod choice;
mod combine;
mod cost;
mod cuts;
mod early_exits;
mod gang;
mod groups;
mod kernel;
mod launch;
mod pass;
mod peel;
mod plan;
mod planner;
mod regions;
pub mod remark;
mod report;
mod schedule;
mod shape;
mod snapshot;
mod sub_groups;
mod uniformity;
mod unroll;
mod vectorize;
mod waiting;

use ferrocl_abi::code::{Runtime, Scratch, Workload};
use ferrocl_abi::facts::{Bias, Effort, Facts};

pub use gang::{GROUPS, Gang};
pub use pass::Pass;
pub use planner::GangChoice;
pub use report::{Report, Transformation};
pub use snapshot::Snapshot;
pub use sub_groups::sub_group_width;

use self::combine::combine_accesses;
use self::early_exits::settle_early_exits;
use self::groups::vectorize;
use self::kernel::CutKernel;
use self::launch::ScratchLayout;
use self::pass::Runner;
use self::peel::peel_unanimous_iterations;
use self::planner::Planner;
use self::uniformity::{Scope, Speculation};
use self::unroll::unroll_walks;
use self::vectorize::tables::align_tables;
use self::waiting::Waiting;
use crate::target::Target;
use crate::transform::addresses::narrow_addresses;
use crate::transform::alignment::prove_private_alignment;
use crate::transform::private::{access_by_words, place_variables};
use crate::transform::simplify::{simplify, tidy};
use crate::{Module, Stage};

/// A vector module, with what the later stages and the driver need to know of it.
pub struct Lowered {
    pub module: Module,
    pub scratch: Scratch,
    /// The order of instructions is part of the plan.
    pub keeps_order: bool,
    pub runtime: Runtime,
    pub workload: Workload,
    pub challengers: Vec<Bias>,
    pub report: Report,
}

impl Lowered {
    /// A vector module that no pass has made. It gets no scratch memory.
    pub fn verbatim(module: Module) -> Self {
        Self {
            module,
            scratch: Scratch { fixed_bytes: 0, item_bytes: 0, padding: [1; 3] },
            keeps_order: false,
            runtime: Runtime::MayWait,
            workload: Workload::default(),
            challengers: Vec::new(),
            report: Report::default(),
        }
    }
}

/// Turns a work-item module into a vector module, for launches of which the facts hold.
pub fn lower(module: Module, facts: &Facts, target: Target) -> Lowered {
    lower_with(module, facts, target, None, &mut |_, _| {})
}

/// As [`lower`], perhaps with gangs of a given shape, on which no result depends. `inspect` is called after each pass.
pub fn lower_with(
    mut module: Module,
    facts: &Facts,
    target: Target,
    choice: Option<GangChoice>,
    inspect: &mut dyn FnMut(Pass, Snapshot),
) -> Lowered {
    let mut run = Runner::new(inspect);
    let scratch = ScratchLayout::new(&module);

    run.on_module(Pass::AlignTables, &mut module, align_tables);
    let frame = run.on_module(Pass::Frames, &mut module, place_variables);
    run.on_module(Pass::PrivateAlignment, &mut module, |module| prove_private_alignment(module, frame));
    let waiting = run.on_module(Pass::InlineWaiting, &mut module, Waiting::gather_in_entry);
    run.on_functions(Pass::Tidy, &mut module, tidy);
    run.on_functions(Pass::NarrowAddresses, &mut module, |function| narrow_addresses(function, facts));
    run.on_functions(Pass::PrivateWords, &mut module, access_by_words);
    run.on_module(Pass::EarlyExits, &mut module, |module| settle_early_exits(module, facts));

    let mut kernel = CutKernel::new(module, frame, &waiting, facts);
    run.show(Pass::Regions, Snapshot::regions(&kernel));
    let planner = Planner::new(&kernel, facts, target);
    let proven = Scope::gang(planner.first_gang(), Speculation::None);
    let likely = Scope::gang(planner.first_gang(), Speculation::Any);
    if facts.effort == Effort::Thorough {
        run.on_regions(Pass::Peel, &mut kernel, |flow| peel_unanimous_iterations(flow, &proven));
        run.on_regions(Pass::Unroll, &mut kernel, |flow| unroll_walks(flow, &likely));
    }
    run.on_regions(Pass::Combine, &mut kernel, |flow| combine_accesses(flow, &likely, facts));

    let plan = planner.plan(&kernel, choice);
    run.show(Pass::Plan, Snapshot::plan(&kernel, &plan));
    let area = plan.scratch(&kernel.regions, scratch.bytes, kernel.frame_bytes, kernel.sub_groups.is_flat);
    let (functions, remarks) = vectorize(&kernel, &plan, scratch, facts, target);
    let report = Report::new(&kernel, &plan, &run.effective, remarks);

    let CutKernel { mut module, runtime, workload, .. } = kernel;
    module.functions = functions;
    run.stage = Stage::Vector;
    run.show(Pass::Vectorize, Snapshot::module(&module, run.stage));
    run.on_functions(Pass::Simplify, &mut module, simplify);
    Lowered {
        module,
        scratch: area,
        keeps_order: plan.keeps_order,
        runtime,
        workload,
        challengers: plan.challengers,
        report,
    }
}
