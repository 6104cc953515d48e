# `make test-windows`: the core, cross-built by zig, and every test that needs no GL, on a Windows Python under Wine.

WINDOWS := build/windows
WINDOWS_SECONDS ?= 7200

# In Wine the checkout is drive W:. Python's standard streams must be pipes there, and pipefail keeps its status.
test-windows: SHELL := bash
test-windows: $(WINDOWS)/wine $(WINDOWS)/packages $(WINDOWS)/_core.pyd
	rm -rf $(WINDOWS)/lib && mkdir $(WINDOWS)/lib
	$(BIN)/python setup.py -q build_py --build-lib $(WINDOWS)/lib egg_info --egg-base $(WINDOWS)/lib
	cp $(WINDOWS)/_core.pyd $(WINDOWS)/lib/fpsgl/
	set -o pipefail; : | PYTHONSAFEPATH=1 PYTHONUNBUFFERED=1 \
	PYTHONPATH='W:/tools/windows/without_gl;W:/$(WINDOWS)/lib;W:/$(WINDOWS)/packages' \
	timeout --foreground $(WINDOWS_SECONDS) $(WINDOWS)/wine 'C:\python\python.exe' -m pytest -q -p skip_gl_tests \
		-p no:cacheprovider -o pythonpath="$(WINDOWS)/lib ." $(ARGS) 2>&1 | cat

$(WINDOWS)/wine: tools/windows/prepare.sh
	$< $(WINDOWS)

# pip reads environment markers as this machine, so it would miss that pytest needs colorama on Windows.
$(WINDOWS)/packages: pyproject.toml | .venv/pyvenv.cfg
	rm -rf $@
	$(BIN)/python -m pip install -q --disable-pip-version-check --target $@.new --upgrade --no-compile \
		--platform win_amd64 --python-version 3.12 --only-binary :all: $(call listed,["dependencies"]) pytest colorama
	mv $@.new $@

# Any command of setup.py writes the C.
$(WINDOWS)/_core.pyd: $(CORE) | $(WINDOWS)/wine .venv/extra-windows
	$(BIN)/python setup.py -q --version
	$(BIN)/python -m ziglang cc -target x86_64-windows-gnu -shared -O2 -w -DNDEBUG -DMS_WIN64 -ffp-contract=off \
		-Ifpsgl/core -I$(WINDOWS)/python/include build/cython-release/fpsgl/_core.c \
		$(WINDOWS)/python/libs/python312.lib -o $@
