"""OpenCL programs that the tests start. The argument names one."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl


def multiplies(platform: cl.Platform, factor: int) -> bool:
    """Builds and runs a kernel of its own for each factor."""
    context = cl.Context(platform.get_devices())
    queue = cl.CommandQueue(context)
    source = f"kernel void k(global int *x) {{ x[get_global_id(0)] *= {factor}; }}"
    numbers = np.arange(1 << 20, dtype=np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numbers)
    cl.Kernel(cl.Program(context, source).build(), "k")(queue, numbers.shape, None, buffer)
    results = np.empty_like(numbers)
    cl.enqueue_copy(queue, results, buffer)
    return np.array_equal(results, factor * numbers)


def among_others() -> None:
    """Alternates between numba's LLVM and every driver."""
    import numba

    for factor in 2, 3:
        assert numba.njit(lambda x, factor: (factor * x).sum())(np.arange(10), factor) == 45 * factor
        print(*(platform.name for platform in cl.get_platforms() if multiplies(platform, factor)), sep="\n")


def rank() -> None:
    """Writes a file about the cores that this MPI rank has, and those that its threads may run on."""
    cores = os.sched_getaffinity(0)
    (platform,) = cl.get_platforms()
    assert all(multiplies(platform, factor) for factor in range(2, 22))
    threads = [os.sched_getaffinity(int(thread.name)) for thread in Path("/proc/self/task").iterdir()]
    units = platform.get_devices()[0].max_compute_units
    facts = {"cores": sorted(cores), "used": sorted(set().union(*threads)), "units": units}
    Path(f"rank-{os.environ['OMPI_COMM_WORLD_RANK']}.json").write_text(json.dumps(facts))


def outlast() -> None:
    """Loads the driver, and needs its compiler only after the other arguments have run as a command."""
    (platform,) = cl.get_platforms()
    subprocess.run(sys.argv[2:], check=True)
    assert multiplies(platform, 2)


if __name__ == "__main__":
    {program.__name__: program for program in (among_others, rank, outlast)}[sys.argv[1]]()
