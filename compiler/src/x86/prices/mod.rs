//! The prices of each family of CPUs. `make prices` transformations those of the machine that it runs on.

use ferrocl_ir::target::{Latencies, Price, Prices};

/// By LLVM's name for the family.
pub const FAMILIES: &[(&str, &Prices)] = &[("znver3", &include!("znver3.rs"))];

/// For a family that has not been measured. These are estimates, with which the benchmarks get good gangs on Zen 5.
pub const GENERIC: &Prices = &Prices {
    simple: Price { scalar: 0.25, vector: 0.3 },
    bitwise: Price { scalar: 0.1, vector: 0.12 },
    float_multiply: Price { scalar: 0.375, vector: 0.45 },
    divide: Price { scalar: 3.5, vector: 4.2 },
    divide_by_constant: Price { scalar: 1.5, vector: 1.8 },
    divide_longs: Price { scalar: 8.0, vector: 75.0 },
    branch: 1.0,
    misprediction: 15.0,
    call: 40.0,
    spill: 0.6,
    local_atomic: 2.4,
    global_atomic: 40.0,
    broadcast: 0.5,
    vector_move: 0.8,
    shuffle: 0.5,
    strided_lane: 0.7,
    scattered_lane: 1.5,
    table_register: 0.6,
    latencies: Latencies {
        simple: 2.5,
        multiply: 3.0,
        float: 4.5,
        divide: 14.0,
        load: 7.0,
        gather: 35.0,
        cross_lane: 6.0,
    },
};
