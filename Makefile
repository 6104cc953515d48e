# `make run` and `make test` need only Python 3.11 or newer and a compiler. CONTRIBUTING.md lists the rest.

PYTHON ?= python3
BIN := .venv/bin
CORE := setup.py fpsgl/_core.pyx $(shell find fpsgl/core -name '*.px[di]' -o -name '*.h')
GL_PACKAGES := libegl1 libgl1 libgl1-mesa-dri libglx-mesa0 libxcursor1 libxi6 libxinerama1 libxrandr2
TEST_PACKAGES := xvfb xdotool weston openbox x11-xkb-utils
# The packages that pyproject.toml lists under a key of [project].
listed = $$($(BIN)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]$1)')

.PHONY: run test lint test-plain test-windows sanitize soak bench check-wheels
.DELETE_ON_ERROR:

run: .venv/core
	@tools/system_packages.sh $(GL_PACKAGES)
	@if [ "$$(uname)" = Linux ] && [ -z "$$DISPLAY$$WAYLAND_DISPLAY" ]; then \
		echo "There is no display, so this films a tour instead."; \
		$(BIN)/fpsgl tour -o "$(CURDIR)/tour.webp"; \
	else \
		$(BIN)/fpsgl $(ARGS); \
	fi

test: .venv/extra-test .venv/core
	@tools/system_packages.sh $(GL_PACKAGES) $(TEST_PACKAGES)
	$(BIN)/pytest -q -n auto --maxprocesses 8 $(ARGS)

lint: .venv/extra-lint .venv/core
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(filter %.pyx %.pxi %.pxd,$(CORE))
	$(BIN)/python -m tools.check_core
	$(BIN)/mypy
	$(BIN)/lint-imports

# The core's tests on another build of it. Their pinned hashes show that it gives the same bits.
TEST_VARIANT = $(BIN)/pytest -q -o pythonpath="$< ." tests/core tests/soak tests/control tests/navigation \
	tests/lighting tests/sensors/test_camera.py tests/sensors/test_lidar.py tests/animation tests/formats/test_meshopt.py

test-plain: build/plain
	$(TEST_VARIANT)

# Needs GCC. Python itself keeps memory until it exits, so leaks are not looked for.
sanitize: build/sanitize
	PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 \
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	$(TEST_VARIANT) --capture=sys

check-wheels: | .venv/pyvenv.cfg
	$(BIN)/python tools/check_wheels.py

soak: .venv/extra-test .venv/core
	$(BIN)/python -m tests.soak $(ARGS)

bench: .venv/extra-peers .venv/core build/uncounted
	$(BIN)/python -m benchmarks $(ARGS)

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("fpsgl needs Python 3.11 or newer: make PYTHON=python3.11")'
	@tools/system_packages.sh g++ $$($(PYTHON) -c 'import sys; sys.base_prefix == "/usr" and print("python3.{0}-venv python3.{0}-dev".format(sys.version_info[1]))')
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml $(CORE) | .venv/pyvenv.cfg
	@echo "Installing fpsgl and compiling its core, which takes a minute or two."
	$(BIN)/pip install -q --disable-pip-version-check -e .
	@touch $@

# An extra's packages are named one by one, because asking pip for ".[extra]" would compile the core again.
.venv/extra-%: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install -q --disable-pip-version-check $(call listed,["optional-dependencies"]["$*"])
	@touch $@

build/plain build/sanitize build/uncounted: build/%: .venv/extra-test .venv/core FORCE
	@tools/system_packages.sh $(GL_PACKAGES)
	FPSGL_BUILD=$* $(BIN)/python setup.py -q build --build-lib $@ --build-temp build/objects-$*

include tools/windows/rules.mk

FORCE:
