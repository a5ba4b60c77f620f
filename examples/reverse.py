"""A kernel with two bugs, for `ferrocl check` to find."""

import pyopencl as cl

SOURCE = """\
kernel void reverse(global int *data) {
    local int tile[64];
    int item = get_local_id(0);
    tile[item] = data[get_global_id(0) + 1];
    data[get_global_id(0)] = tile[63 - item];
}
"""

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
data = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 64 * 4)
cl.Kernel(cl.Program(queue.context, SOURCE).build(), "reverse")(queue, (64,), (64,), data).wait()
