"""a * x + y with PyOpenCL on ferrocl, checked against NumPy."""

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
"""

platform = next(platform for platform in cl.get_platforms() if platform.name == "ferrocl")
queue = cl.CommandQueue(cl.Context(platform.get_devices()))
saxpy = cl.Kernel(cl.Program(queue.context, SOURCE).build(), "saxpy")

numbers = np.arange(1 << 20, dtype=np.float32)
x, y = (cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numbers) for _ in range(2))
saxpy(queue, numbers.shape, None, np.float32(2), x, y)
results = np.empty_like(numbers)
cl.enqueue_copy(queue, results, y)
np.testing.assert_array_equal(results, 3 * numbers)
print(f"{numbers.size} right results from {platform.version}")
