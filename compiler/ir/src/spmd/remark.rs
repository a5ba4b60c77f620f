//! What the vectorizer can tell a kernel's author.

use crate::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub location: Location,
    pub event: Event,
    pub cause: Option<(Cause, Location)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    DivergentBranch,
    DivergentLoop,
    Load(Pattern),
    Store(Pattern),
    AtomicInTurns,
}

/// Where the lanes of a row find their data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pattern {
    Shared,
    Contiguous,
    /// This many bytes apart, and moved by whole vectors.
    Strided(i64),
    /// So far apart that each lane is moved by itself.
    Distant(i64),
    /// In a table that fits registers.
    Table,
    /// Scattered, unless a test at run time finds a pattern.
    Tested,
    Scattered,
}

/// The value at which lanes start to differ, or to differ irregularly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Cause {
    #[strum(to_string = "the work-item's id")]
    Id,
    #[strum(to_string = "the value loaded")]
    Load,
    #[strum(to_string = "the result of the atomic")]
    Atomic,
    #[strum(to_string = "the result of the call")]
    Call,
    #[strum(to_string = "a value that is set under a divergent branch")]
    Merge,
    #[strum(to_string = "an argument of this function, which is not inlined")]
    Argument,
    #[strum(to_string = "the product")]
    Product,
    #[strum(to_string = "the quotient")]
    Quotient,
    #[strum(to_string = "the remainder")]
    Remainder,
    #[strum(to_string = "the choice")]
    Choice,
    #[strum(to_string = "the conversion")]
    Conversion,
    #[strum(to_string = "the value computed")]
    Other,
}
