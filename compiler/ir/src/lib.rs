//! The small IR, and the passes that turn one work-item's program into a loop over work-groups.
//!
//! The IR is SSA with block parameters. A *work-item module* is scalar and says what one work-item
//! does. A *vector module* is what the SPMD passes make of it: plain code with vector types, whose
//! entry is a [`ferrocl_abi::Entry`]. Every operation is defined for all operands: there is
//! no poison, and nothing but a bad address traps.

#![forbid(unsafe_code)]

pub mod analysis;
pub mod build;
pub mod check;
pub mod eval;
mod function;
pub mod interpret;
mod module;
mod op;
mod ordering;
mod query;
pub mod source;
pub mod spmd;
pub mod target;
pub mod text;
mod transform;
mod types;
mod verify;

pub use function::{Block, BlockData, Definition, Edge, Function, Inst, InstData, Terminator, Value, Values};
pub use module::{FunctionId, Module, Relocation, Variable, VariableData};
pub use op::{Access, Arith, AtomicOp, Conversion, Effect, FloatCondition, IntCondition, LaneOp, Op, Space};
pub use ordering::{MemoryScope, Order, Ordering};
pub use query::Query;
pub use source::Location;
pub use types::{Scalar, Type};
pub use verify::{Stage, VerifyError, verify};
