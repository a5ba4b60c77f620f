"""Launches the samples whose files are named, and prints a line of JSON with the buffers of each."""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

from faulty.sample import Argument, Array, Sample, load


def upload(context: cl.Context, argument: Argument) -> cl.Buffer:
    access = cl.mem_flags.READ_ONLY if argument.is_read_only else cl.mem_flags.READ_WRITE
    return cl.Buffer(context, access | cl.mem_flags.COPY_HOST_PTR, hostbuf=argument.value)


def download(queue: cl.CommandQueue, buffer: cl.Buffer, like: Array) -> Array:
    contents = np.empty_like(like)
    cl.enqueue_copy(queue, contents, buffer)
    return contents


def launch(queue: cl.CommandQueue, sample: Sample) -> dict[str, Array]:
    """Returns the buffers whose final contents the sample gives."""
    buffers: dict[str, cl.Buffer] = {}

    def passed(name: str, argument: Argument) -> Any:
        if argument.is_local:
            return cl.LocalMemory(argument.value.nbytes)
        if argument.value.ndim == 0:
            return argument.value.tobytes()
        buffer = buffers[name] = upload(queue.context, argument)
        if part := argument.sub_buffer:
            size = argument.value.itemsize
            return buffer.get_sub_region(part.start * size, len(part) * size)
        return buffer

    # The list keeps sub-buffers alive until the kernel has run.
    values = [passed(name, argument) for name, argument in sample.arguments.items()]
    kernel = cl.Kernel(cl.Program(queue.context, sample.source).build(sample.options), sample.name)
    for index, value in enumerate(values):
        kernel.set_arg(index, value)
    cl.enqueue_nd_range_kernel(queue, kernel, sample.global_size, sample.local_size).wait()
    return {name: download(queue, buffers[name], like) for name, like in sample.contents_after.items()}


def main() -> None:
    # The compiler warns of some of the faults.
    warnings.simplefilter("ignore", cl.CompilerWarning)
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    for path in sys.argv[1:]:
        sample = load(Path(path))
        contents = {name: array.tolist() for name, array in launch(queue, sample).items()}
        print(json.dumps([sample.name, contents]), flush=True)


main()
