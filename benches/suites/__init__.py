"""The kernel benchmarks. All are written as for a GPU, with no tuning for any CPU or driver."""

from suites import applications, classic, discrete, generated, imaging, numeric, optional, small, textbook

CLASSIC = classic.suite.cases
VARIED = numeric.suite.cases | discrete.suite.cases | imaging.suite.cases | generated.suite.cases
APPLIED = applications.suite.cases | textbook.suite.cases
OPTIONAL = optional.suite.cases
SMALL = small.CASES
