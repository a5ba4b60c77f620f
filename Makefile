# Each target first installs the Debian and Python packages that it needs and the machine lacks.

PREFIX ?= /usr/local
VENDORS ?= /etc/OpenCL/vendors
SUDO ?= $(if $(filter 0,$(shell id -u)),,sudo)

BUILD_PACKAGES := g++ clang-22 llvm-22-dev libclang-22-dev libpolly-22-dev libclc-22 \
	libffi-dev libxml2-dev libzstd-dev zlib1g-dev ocl-icd-opencl-dev clinfo
PROGRAM_PACKAGES := clpeak darktable ffmpeg hashcat libclblast1

RELEASE := target/release
VENV := target/venv
HOME_FOLDER := $(PREFIX)/lib/ferrocl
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

.PHONY: build setup demo test lint conformance conformance-quick bench install uninstall

build: setup
	cargo build --release --workspace

setup:
	$(call need,$(BUILD_PACKAGES))

demo: build
	$(CC) -O2 -Wall -Wextra -Werror examples/dot_product.c -o target/dot_product -lOpenCL
	clinfo --list
	target/dot_product

test: build
	cargo test --release --workspace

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

# The driver finds the compiler beside itself.
install: build
	$(AS_OWNER) install -D -t "$(DESTDIR)$(HOME_FOLDER)" $(RELEASE)/libferrocl.so $(RELEASE)/ferrocl
	$(AS_OWNER) install -d "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(VENDORS)"
	$(AS_OWNER) ln -sf ../lib/ferrocl/ferrocl "$(DESTDIR)$(PREFIX)/bin/ferrocl"
	echo "$(HOME_FOLDER)/libferrocl.so" > target/ferrocl.icd
	$(AS_OWNER) install -m 644 target/ferrocl.icd "$(DESTDIR)$(VENDORS)"

uninstall:
	$(AS_OWNER) rm -f "$(DESTDIR)$(VENDORS)/ferrocl.icd" "$(DESTDIR)$(PREFIX)/bin/ferrocl"
	$(AS_OWNER) rm -rf "$(DESTDIR)$(HOME_FOLDER)"

$(VENV)/tools: conformance/requirements.txt
	$(call need,python3-venv)
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	touch $@

$(VENV)/programs: conformance/programs/requirements.txt $(VENV)/tools
	$(VENV)/bin/pip install --quiet -r $<
	touch $@

# PyOpenCL's tests come only with its source package.
target/pyopencl: $(VENV)/tools
	rm -rf $@ $@.partial
	$(VENV)/bin/pip download --quiet --no-deps --no-binary pyopencl -c conformance/requirements.txt \
		-d $@.partial pyopencl
	tar -xf $@.partial/pyopencl-*.tar.gz -C $@.partial --strip-components 1 --wildcards '*/test'
	mv $@.partial $@
