// Measured by `make prices` on znver3 at x86-64-v3.
Prices {
    simple: Price {
        scalar: 0.26,
        vector: 0.26,
    },
    bitwise: Price {
        scalar: 0.31,
        vector: 0.25,
    },
    float_multiply: Price {
        scalar: 0.50,
        vector: 0.50,
    },
    divide: Price {
        scalar: 3.19,
        vector: 3.50,
    },
    divide_by_constant: Price {
        scalar: 2.00,
        vector: 2.45,
    },
    divide_longs: Price {
        scalar: 7.00,
        vector: 30.10,
    },
    branch: 1.13,
    misprediction: 14.08,
    call: 4.30,
    spill: 1.02,
    local_atomic: 1.03,
    global_atomic: 8.01,
    broadcast: 0.50,
    vector_move: 1.00,
    shuffle: 1.35,
    strided_lane: 0.53,
    scattered_lane: 1.21,
    table_register: 2.00,
    latencies: Latencies {
        simple: 1.00,
        multiply: 3.00,
        float: 4.00,
        divide: 10.49,
        load: 6.25,
        gather: 26.63,
        cross_lane: 9.38,
    },
}
