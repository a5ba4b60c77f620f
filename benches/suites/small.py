"""Classic cases, cut down until Oclgrind needs one to three seconds for a launch on two cores."""

from collections.abc import Callable
from functools import partial

from case import Case

from suites import classic

SIZES: dict[Callable[[int], Case], int] = {
    classic.saxpy: 3 << 18,
    classic.sgemm_naive: 112,
    classic.black_scholes: 1 << 18,
    classic.spmv_csr: 1 << 14,
    classic.tree_reduce: 1 << 18,
    classic.scan: 1 << 17,
    classic.transpose_tiled: 704,
    classic.sgemm_tiled: 112,
    classic.bitonic_local: 1 << 15,
}
CASES = {f"small_{make.__name__}": partial(make, size) for make, size in SIZES.items()}
