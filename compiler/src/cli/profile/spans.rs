//! The driver's records as spans, and what the table and the timeline call them.

use ferrocl_protocol::profile::{Activity, Span};
use rustc_hash::FxHashMap;

/// A build's name lists no more kernels than this.
const LISTED_KERNELS: usize = 3;

/// Each span once, in the order of their starts. One that never ended keeps its first record.
pub fn from_records(records: Vec<Span>) -> Vec<Span> {
    let mut open: FxHashMap<_, Vec<Span>> = FxHashMap::default();
    let mut spans = Vec::new();
    for record in records {
        let stack = open.entry((record.process, record.thread)).or_default();
        if record.end.is_some() {
            stack.pop();
            spans.push(record);
        } else {
            stack.push(record);
        }
    }
    spans.extend(open.into_values().flatten());
    spans.sort_by_key(|span| span.start);
    spans
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    Kernel,
    Transfer,
    Command,
    Build,
    Generation,
}

impl Category {
    pub fn of(span: &Span) -> Self {
        match span.activity {
            Activity::Launch { .. } => Self::Kernel,
            Activity::Transfer { .. } => Self::Transfer,
            Activity::HostFunction | Activity::Replay => Self::Command,
            Activity::Build { .. } => Self::Build,
            Activity::Generation { .. } => Self::Generation,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Kernel => "kernel",
            Self::Transfer => "transfer",
            Self::Command => "other command",
            Self::Build => "program",
            Self::Generation => "code generation",
        }
    }
}

/// It may hold any character, as the names of kernels may.
pub fn name(span: &Span) -> String {
    match &span.activity {
        Activity::Launch { kernel, .. } => kernel.clone(),
        Activity::Transfer { source: Some(source), target, .. } => format!("{source} to {target}"),
        Activity::Transfer { source: None, target, .. } => format!("fill {target}"),
        Activity::HostFunction => "host function".into(),
        Activity::Replay => "command buffer".into(),
        Activity::Build { step, kernels: None, .. } if span.end.is_some() => format!("{step}, failed"),
        Activity::Build { step, kernels, .. } => match kernels.as_deref().unwrap_or_default() {
            [] => step.to_string(),
            kernels => match kernels.split_at_checked(LISTED_KERNELS) {
                None | Some((_, [])) => format!("{step} {}", kernels.join(", ")),
                Some((listed, others)) => format!("{step} {} and {} more", listed.join(", "), others.len()),
            },
        },
        Activity::Generation { kernel, effort } => format!("{kernel} [{effort}]"),
    }
}
