"""Kernels with known faults, and correct ones that resemble them, for `ferrocl check`."""
