"""Builds the one extension. FPSGL_BUILD picks one of the variants below."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

MACROS = {
    "release": [],
    "plain": [("FPSGL_PLAIN_C", "1")],  # no SIMD
    "uncounted": [("FPSGL_COUNTERS", "0")],  # without the profiler's counters
    "sanitize": [],  # bounds checks, AddressSanitizer and UBSan
}
variant = os.environ.get("FPSGL_BUILD", "release")
if variant not in MACROS:
    sys.exit(f"FPSGL_BUILD is {variant!r}; it can be {', '.join(MACROS)}")
checked = variant == "sanitize"

# Fused multiply-add and fast-math would make results differ between machines.
if sys.platform == "win32":
    compile_args, link_args = ["/O2", "/fp:precise"], []
else:
    compile_args, link_args = ["-O3", "-g1", "-ffp-contract=off", "-fno-math-errno"], []
if checked:
    link_args = ["-fsanitize=address,undefined,float-cast-overflow"]
    compile_args += [*link_args, "-O1", "-fno-wrapv", "-fno-sanitize-recover=all", "-fno-omit-frame-pointer"]

core = Extension(
    "fpsgl._core",
    ["fpsgl/_core.pyx"],
    include_dirs=["fpsgl/core"],
    depends=[path.as_posix() for path in Path("fpsgl/core").rglob("*.h")],
    define_macros=MACROS[variant],
    extra_compile_args=compile_args,
    extra_link_args=link_args,
)

setup(
    packages=[*find_packages(include=["fpsgl", "fpsgl.*"]), "fpsgl.shaders", "fpsgl.assets"],
    package_dir={"fpsgl": "fpsgl", "fpsgl.shaders": "shaders", "fpsgl.assets": "assets"},
    ext_modules=cythonize(
        [core],
        build_dir=f"build/cython-{variant}",
        emit_linenums=True,  # profilers and sanitizers then name Cython lines
        compiler_directives={
            "language_level": 3,
            "boundscheck": checked,
            "initializedcheck": checked,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "binding": False,
            "show_performance_hints": not checked,
        },
    ),
)
