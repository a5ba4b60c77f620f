//! What a machine can do, and what that costs. Passes ask here, and know no architecture.

use crate::{Scalar, Type};

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub register_bytes: u32,
    /// The vector registers that are left for a kernel's values.
    pub free_registers: u32,
    /// The masks of one branch that stay in registers.
    pub free_masks: u32,
    pub has_fma: bool,
    /// Where a mask makes a move no slower.
    pub masked_moves: Moves,
    /// Gathers and scatters.
    pub indexed_moves: Moves,
    /// Whether one instruction puts the words of a register in any order.
    pub permutes_words: bool,
    /// The most registers that are worth permuting as one table.
    pub table_registers: u32,
    /// Whether any load is as good as an atomic one in each of its lanes, for every order.
    pub orders_loads: bool,
    /// Whether any number of floats can be returned with their bits unchanged.
    pub returns_floats: bool,
    /// Of the smallest page that a system may use. Memory is readable or not in pieces of this size.
    pub page_bytes: u32,
    /// Lines that are a multiple of this apart compete for one set of the nearest cache, which holds so many.
    pub cache_span: u32,
    pub cache_ways: u32,
    pub prices: &'static Prices,
}

/// The least size in bytes of the elements for which some kind of load and of store exists.
#[derive(Clone, Copy, Debug)]
pub struct Moves {
    pub loads: Option<u32>,
    pub stores: Option<u32>,
}

impl Moves {
    pub const NONE: Self = Self { loads: None, stores: None };

    pub fn exist(self, element: Scalar, is_store: bool) -> bool {
        if is_store { self.stores } else { self.loads }.is_some_and(|least| element.bytes() >= least)
    }
}

impl Target {
    /// The registers that a vector takes.
    pub fn registers(&self, ty: Type) -> u32 {
        (ty.scalar.bytes() * ty.lanes).div_ceil(self.register_bytes)
    }
}

/// The cycles that a family of CPUs spends on each of many independent operations, on whole registers of 32-bit
/// elements unless the name says otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    /// An addition, and whatever has no price of its own.
    pub simple: Price,
    pub bitwise: Price,
    pub float_multiply: Price,
    /// Or a square root.
    pub divide: Price,
    pub divide_by_constant: Price,
    pub divide_longs: Price,
    /// One that is predicted.
    pub branch: f32,
    pub misprediction: f32,
    pub call: f32,
    /// Storing a register and loading it again.
    pub spill: f32,
    /// For one lane.
    pub local_atomic: f32,
    pub global_atomic: f32,
    /// Loading one element into all lanes.
    pub broadcast: f32,
    /// A load or store of one register.
    pub vector_move: f32,
    pub shuffle: f32,
    /// For one lane, at a constant distance from the others.
    pub strided_lane: f32,
    /// For one lane, at an address of its own.
    pub scattered_lane: f32,
    /// For one register of a table that is permuted.
    pub table_register: f32,
    pub latencies: Latencies,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    pub scalar: f32,
    pub vector: f32,
}

/// The cycles from an operation's operands to its result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Latencies {
    pub simple: f32,
    /// Of integers. Comparing floats takes as long.
    pub multiply: f32,
    pub float: f32,
    pub divide: f32,
    pub load: f32,
    pub gather: f32,
    /// A move across lanes, and an operation on its result.
    pub cross_lane: f32,
}
