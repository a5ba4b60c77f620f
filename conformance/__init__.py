"""Runs outside test suites and real programs on the driver, against expected results."""
