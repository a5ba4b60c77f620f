"""A process that runs kernel benchmarks on one driver. Its standard input is a socket to the runner."""

import contextlib
import importlib
import time
import warnings
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import pyopencl as cl
import suites
from case import Array, Case, Image, Local, Outcome
from visits import Visit

# PyOpenCL imports these at its first build, where their time would count as the driver's.
LATE_IMPORTS = ("pyopencl.characterize", "pyopencl.invoker", "shlex")


@cache
def the_context() -> cl.Context:
    return cl.Context(cl.get_platforms()[0].get_devices()[:1])


class Prepared:
    """A case whose program is built and whose arguments are set."""

    def __init__(self, case: Case) -> None:
        self.queue, self.case = cl.CommandQueue(the_context()), case
        self.memory: dict[int, Any] = {}
        program = cl.Program(the_context(), case.source).build(case.options)
        self.steps = []
        for name, global_size, local_size, arguments in case.launches:
            kernel = cl.Kernel(program, name)
            for index, value in enumerate(arguments):
                kernel.set_arg(index, self.argument(value))
            self.steps.append((kernel, global_size, local_size))

    def argument(self, value: object) -> Any:
        if isinstance(value, Local):
            return cl.LocalMemory(value.size)
        if not isinstance(value, Image | np.ndarray):
            return value
        if id(value) not in self.memory:
            self.memory[id(value)] = self.upload(value)
        return self.memory[id(value)]

    def upload(self, value: Image | Array) -> cl.MemoryObject:
        context, flags = the_context(), cl.mem_flags
        if not isinstance(value, Image):
            return cl.Buffer(context, flags.COPY_HOST_PTR | flags.READ_WRITE, hostbuf=value)
        form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
        size = value.pixels.shape[1::-1]
        return cl.create_image(
            context, flags.COPY_HOST_PTR | flags.READ_ONLY, form, size, hostbuf=value.pixels
        )

    def run(self) -> float:
        start = time.perf_counter()
        for step in self.steps:
            cl.enqueue_nd_range_kernel(self.queue, *step)
        self.queue.finish()
        return time.perf_counter() - start

    def best_within(self, seconds: float) -> float:
        deadline, best = time.perf_counter() + seconds, self.run()
        while time.perf_counter() < deadline:
            best = min(best, self.run())
        return best

    def outcome(self) -> Outcome:
        """Runs once more from the original inputs, so the code that was timed is the code that is checked."""
        arguments = {id(value): value for *_, values in self.case.launches for value in values}
        for key, value in arguments.items():
            if isinstance(value, np.ndarray):
                cl.enqueue_copy(self.queue, self.memory[key], value)
        self.run()
        outputs = [np.empty_like(array) for array in self.case.outputs]
        for output, array in zip(outputs, self.case.outputs, strict=True):
            cl.enqueue_copy(self.queue, output, self.memory[id(array)])
        return Outcome(outputs, self.case.tolerance, self.case.outliers)


def visit(case: Case, runs: int) -> Visit:
    """Must be the process's first use of the driver."""
    start = time.perf_counter()
    prepared = Prepared(case)
    kernel_seconds = sum(prepared.run() for _ in range(runs))
    return Visit(time.perf_counter() - start, kernel_seconds, prepared.outcome())


def main() -> None:
    for module in LATE_IMPORTS:
        importlib.import_module(module)
    warnings.simplefilter("ignore", cl.CompilerWarning)
    cases = suites.CLASSIC | suites.VARIED | suites.APPLIED | suites.OPTIONAL | suites.SMALL
    runner = Connection(0)
    while True:
        match runner.recv():
            case "prepare", name:
                prepared = Prepared(cases[name]())
                runner.send(prepared.run())
            case "time", seconds:
                runner.send(prepared.best_within(seconds))
            case "outcome", _:
                runner.send(prepared.outcome())
            case "visit", (name, runs):
                runner.send(visit(cases[name](), runs))


if __name__ == "__main__":
    with contextlib.suppress(EOFError):
        main()
