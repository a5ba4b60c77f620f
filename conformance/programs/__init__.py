"""Real programs. Each script checks its result and that OpenCL made it, and prints a figure last."""
