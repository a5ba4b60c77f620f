# Each target first installs the Debian and Python packages that it needs and the machine lacks.

PREFIX ?= /usr/local
VENDORS ?= /etc/OpenCL/vendors
SUDO ?= $(if $(filter 0,$(shell id -u)),,sudo)

BUILD_PACKAGES := $(shell cut -d ' ' -f 1 compiler/build/requirements.txt) ocl-icd-opencl-dev clinfo
PROGRAM_PACKAGES := clpeak darktable ffmpeg hashcat libclblast1

RELEASE := target/release
ASSERTIONS := target/assertions
VENV := target/venv
PLACES := --prefix "$(PREFIX)" --vendors "$(VENDORS)" $(if $(DESTDIR),--destdir "$(DESTDIR)")
PYTEST := $(VENV)/bin/python -m pytest -p no:cacheprovider
CHECK := $(PYTEST) --verbose $(ARGS)
# A staged installation needs no privileges.
AS_OWNER := $(if $(DESTDIR),,$(SUDO))

# Tests must never reach another driver that the machine has.
export OCL_ICD_VENDORS := $(CURDIR)/$(RELEASE)/libferrocl.so

define need
@missing=$$(for package in $(1); do \
	dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || echo $$package; done); \
if [ -n "$$missing" ]; then \
	$(SUDO) apt-get update && \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; fi
endef

.PHONY: build setup demo test lint conformance conformance-quick bench bench-check prices install uninstall \
	test-assertions package check-packages check-git check-neighbours check-manual

build: setup
	cargo build --release --workspace

setup:
	$(call need,$(BUILD_PACKAGES))

demo: build
	$(CC) -O2 -Wall -Wextra -Werror examples/dot_product.c -o target/dot_product -lOpenCL
	clinfo --list
	target/dot_product

test: build test-assertions $(VENV)/tools
	cargo test --release --workspace
	$(PYTEST) --quiet tests/faulty tests/benchmarks

# The API tests, on a driver that has debug assertions and so enforces the order of its locks.
test-assertions: build
	cargo build --profile assertions -p ferrocl-driver
	ln -f $(RELEASE)/ferrocl $(ASSERTIONS)/ferrocl
	FERROCL_TEST_LIBRARY=$(CURDIR)/$(ASSERTIONS)/libferrocl.so cargo test --release --workspace --test api

lint: setup $(VENV)/tools
	cargo fmt --all --check
	cargo clippy --release --workspace --all-targets -- --deny warnings
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy

# ARGS selects tests and options; see docs/conformance.md.
conformance: build $(VENV)/programs target/pyopencl
	$(call need,piglit $(PROGRAM_PACKAGES))
	$(VENV)/bin/python -m conformance $(ARGS)

conformance-quick: build target/pyopencl
	$(call need,piglit)
	$(VENV)/bin/python -m conformance piglit
	$(VENV)/bin/python -m conformance pyopencl --sample 4

# ARGS selects sections, cases and options; see docs/performance.md.
bench: build $(VENV)/programs target/pyopencl
	$(call need,$(PROGRAM_PACKAGES))
	$(VENV)/bin/python benches $(ARGS)

# Prints what operations cost on this machine; see docs/vectorizer.md.
prices: setup
	@cargo bench --quiet -p ferrocl --bench prices

# Compares `ferrocl check` with Oclgrind. ARGS may be `detection` or `speed`.
bench-check: build $(VENV)/tools
	$(call need,oclgrind)
	$(VENV)/bin/python benches/checkers.py $(ARGS)

install uninstall: build
	$(AS_OWNER) $(RELEASE)/ferrocl $@ $(PLACES)

package: build $(VENV)/tools
	$(call need,dpkg-dev)
	$(VENV)/bin/python -m icd.packages

# These are too slow for CI; see docs/installation.md. ARGS goes to pytest.
check-packages: package
	$(call need,debootstrap)
	$(CHECK) tests/installation/test_packages.py

check-git: setup $(VENV)/tools
	$(CHECK) tests/installation/test_git.py

check-neighbours: build $(VENV)/neighbours
	$(call need,openmpi-bin)
	$(CHECK) tests/installation/test_neighbours.py

check-manual: build $(VENV)/programs
	$(call need,openmpi-bin libopenmpi-dev $(PROGRAM_PACKAGES))
	$(CHECK) tests/installation/test_manual.py

$(VENV)/tools: conformance/requirements.txt
	$(call need,python3-venv)
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	touch $@

$(VENV)/programs: conformance/programs/requirements.txt $(VENV)/tools
	$(VENV)/bin/pip install --quiet -r $<
	touch $@

$(VENV)/neighbours: tests/installation/requirements.txt $(VENV)/tools
	$(VENV)/bin/pip install --quiet -r $< -c conformance/requirements.txt
	touch $@

# PyOpenCL's tests come only with its source package.
target/pyopencl: $(VENV)/tools
	rm -rf $@ $@.partial
	$(VENV)/bin/pip download --quiet --no-deps --no-binary pyopencl -c conformance/requirements.txt \
		-d $@.partial pyopencl
	tar -xf $@.partial/pyopencl-*.tar.gz -C $@.partial --strip-components 1 --wildcards '*/test'
	mv $@.partial $@

# Long runs of tests that `make test` runs for a moment; see docs/reliability.md.
.PHONY: soak fuzz-driver fuzz-compiler valgrind scale

API_TEST := cargo test --release -p ferrocl-driver --test api
# The named test runs in the first process, where its output is seen and valgrind watches it.
ALONE := FERROCL_TEST_ALONE=1
memcheck = --config "target.'cfg(unix)'.runner = 'valgrind --quiet --error-exitcode=1 --fair-sched=yes $(1)'"
LEAKS := --leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite

soak: export FERROCL_SOAK_SECONDS ?= 1800
soak: build
	$(ALONE) $(API_TEST) -- --nocapture soak::

fuzz-driver: export FERROCL_FUZZ_SECONDS ?= 600
fuzz-driver: build
	cargo test --release -p ferrocl-driver --lib -- --nocapture printf_formats
	for name in program_binaries cache_entries fuzz::wire sequences::; do \
		$(ALONE) $(API_TEST) -- --nocapture $$name || exit; done

fuzz-compiler: export FERROCL_FUZZ_SECONDS ?= 600
fuzz-compiler: build
	cargo test --release -p ferrocl --test front -- --test-threads 1 fuzz::

valgrind: build
	$(call need,valgrind)
	$(API_TEST) $(call memcheck) -- --skip faults:: --skip host::
	for name in sequences:: soak:: program_binaries cache_entries; do \
		$(ALONE) $(API_TEST) $(call memcheck,$(LEAKS)) -- $$name || exit; done

scale: build
	$(ALONE) $(API_TEST) -- --nocapture --ignored scale::
