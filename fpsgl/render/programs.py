"""GLSL programs: put together from files, compiled once for each set of defines, and reloaded when a file is saved."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import moderngl
import numpy as np

from fpsgl.render.interrupts import signals_deferred
from fpsgl.scene import Shader
from fpsgl.text import decode_text
from fpsgl.watch import FileWatcher

SHADERS = Path(str(import_module("fpsgl.shaders").__file__)).parent
BLOCK_BINDINGS = {"View": 0, "Frame": 1}
INLINE_SOURCE = "<shader source>"

_INCLUDE = re.compile(r'^[ \t]*#include[ \t]+"(.+)".*', re.MULTILINE)
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
# Mesa writes "0:12(5): error: ...", NVIDIA "0(12) : error ...", and AMD, Intel and Apple "ERROR: 0:12: ...".
_LOGGED_ERROR = re.compile(r"^(?:ERROR: )?\d+[:(](\d+)\)?(?:\(\d+\))? ?: *(?!warning)(\S.*)", re.MULTILINE)
_STAGES = "vertex", "fragment"
# The functions that a user's shader may define, by the fragment shader that includes it and by stage.
_HOOKS = {
    "mesh": {"fragment": ("surface", "Surface s"), "vertex": ("vertex", "Vertex v")},
    "effect": {"fragment": ("effect", "Pixel p")},
}


class ShaderError(ValueError):
    """GLSL that cannot be used. The message starts with the file and line."""


class ShaderVariant(NamedTuple):
    vertex: str
    fragment: str
    defines: tuple[str, ...] = ()
    shader: Shader | None = None  # takes the place of `#include "material"`


class Chunk(NamedTuple):
    """Whole lines of GLSL, and where they came from."""

    file: object
    first_line: int
    text: str


class Program:
    """A compiled variant. It skips uniforms that the compiler dropped, or that already have the value."""

    def __init__(self, gl: moderngl.Program, paths: set[Path]) -> None:
        self.gl, self.paths = gl, paths
        self.uniforms = {name: member for name in gl if isinstance(member := gl[name], moderngl.Uniform)}
        self.defaults: dict[str, bytes] = {}  # of the uniforms that materials have set
        self._values: dict[str, object] = {}
        for name, binding in BLOCK_BINDINGS.items():
            if isinstance(block := gl.get(name, None), moderngl.UniformBlock):
                block.binding = binding

    def set(self, name: str, value: Any) -> None:
        if name in self.uniforms and self._values.get(name) != value:
            self._values.pop(name, None)  # unknown, should an interrupt come before the last line
            if isinstance(value, bytes):  # the compiler may have dropped an array's tail
                uniform = self.uniforms[name]
                uniform.write(value[: uniform.array_length * uniform.element_size])  # type: ignore[attr-defined]
            else:
                self.uniforms[name].value = value
            self._values[name] = value


class Programs:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._programs: dict[ShaderVariant, Program] = {}
        self._texts: dict[Path, str] = {}  # the last that compiled
        self._watcher = FileWatcher()
        self._saved: set[Path] = set()  # and not yet compiled
        self.errors: dict[Path, str] = {}

    def get(self, variant: ShaderVariant) -> Program:
        if variant not in self._programs:
            texts = dict(self._texts)
            with signals_deferred():
                self._programs[variant] = self._compile(variant, texts)
                self._texts = texts
        return self._programs[variant]

    def reload(self) -> None:
        """Recompiles what uses a file that was saved. If any of it fails, all of it stays as it was."""
        self._saved |= self._watcher.poll()
        if self._saved:
            with signals_deferred():
                saved, self._saved = self._saved, set()
                # A file that has never compiled may be a new include, and the cause of an error.
                self._reload(saved if saved <= self._texts.keys() else saved & self._texts.keys() | set(self.errors))

    def _reload(self, saved: set[Path]) -> None:
        # A file that failed is tried again whenever another is saved, since the two changes may belong together.
        for paths in [saved | set(self.errors), *({path} for path in saved)] if saved else []:
            if self._recompile(paths) and paths >= saved:
                break
        for path in saved & set(self.errors):
            print(f"{self.errors[path]} (keeping the last good shader)", file=sys.stderr)

    def _recompile(self, paths: set[Path]) -> bool:
        texts = {path: text for path, text in self._texts.items() if path not in paths}
        compiled: dict[ShaderVariant, Program] = {}
        try:
            for variant, program in self._programs.items():
                if program.paths & paths:
                    compiled[variant] = self._compile(variant, texts)
        except ShaderError as error:
            for program in compiled.values():
                program.gl.release()
            if len(paths) == 1:
                self.errors |= dict.fromkeys(paths, str(error))
            return False
        for variant in compiled:
            self._programs[variant].gl.release()
        self._programs |= compiled
        self._texts = texts
        self.errors = {path: error for path, error in self.errors.items() if path not in paths}
        return True

    def _compile(self, variant: ShaderVariant, texts: dict[Path, str]) -> Program:
        paths = set()

        def read(path: Path) -> str:
            paths.add(path)
            if path not in texts:
                self._watcher.add(path)
                decode = bytes.decode if path.is_relative_to(SHADERS) else decode_text
                try:
                    texts[path] = decode(path.read_bytes()).replace("\r\n", "\n")
                except OSError as error:
                    raise ShaderError(f"{path}: {error.strerror}") from None
            return texts[path]

        stages = {stage: list(_assemble(variant, stage, read)) for stage in _STAGES}
        vertex, fragment = ("\n".join(chunk.text for chunk in chunks) for chunks in stages.values())
        try:
            return Program(self._ctx.program(vertex_shader=vertex, fragment_shader=fragment), paths)
        except moderngl.Error as error:
            report = str(error)
        chunks = stages["vertex" if "vertex_shader" in report else "fragment"]
        name = variant.fragment if variant.shader is None else variant.shader.path or INLINE_SOURCE
        if not (found := _LOGGED_ERROR.search(report)):
            raise ShaderError(f"{name}: {' '.join(report.replace('=', '').split())}")
        origin = _origin(chunks, int(found[1]))
        may_clash = variant.shader is not None and origin.startswith(str(SHADERS))
        raise ShaderError(f"{origin}: {found[2].strip()}" + (f" (compiled with {name})" if may_clash else ""))

    def release(self) -> None:
        while self._programs:
            self._programs.popitem()[1].gl.release()


def block_dtype(file: str) -> np.dtype[np.void]:
    """The structured dtype of a file's std140 uniform block, which has vec4s, mat4s, and floats in fours."""
    shapes = {"float": (), "vec4": (4,), "mat4": (4, 4)}
    fields = [
        (name, "f4", (int(length), *shapes[kind]) if length else shapes[kind])
        for kind, names in re.findall(r"^ +(float|vec4|mat4) (.+?);", (SHADERS / file).read_text(), re.MULTILINE)
        for name, length in re.findall(r"(\w+)(?:\[(\d+)\])?", names)
    ]
    return np.dtype(fields)


def _assemble(variant: ShaderVariant, stage: str, read: Callable[[Path], str]) -> Iterator[Chunk]:
    def expand(text: str, name: object, folder: Path, within: tuple[Path, ...] = ()) -> Iterator[Chunk]:
        line = 1
        for index, piece in enumerate(_split(text)):
            if index % 2 == 0:
                yield Chunk(name, line, piece)
                line += piece.count("\n")
            elif piece == "material":
                yield from material
            elif (path := Path(os.path.normpath(folder / piece))) in within:
                raise ShaderError(f"{name}:{line}: {piece} includes itself")
            else:
                yield from expand(read(path), path, path.parent, (*within, path))

    material: list[Chunk] = []
    if variant.shader is not None and stage in (known := _HOOKS[variant.fragment]):
        own = Path(variant.shader.path) if variant.shader.path else None
        text = read(own) if own else variant.shader.source or ""
        material = list(expand(text, own or INLINE_SOURCE, own.parent if own else Path()))
        hooks = re.findall(r"\bvoid\s+(\w+)\s*\(", "\n".join(chunk.text for chunk in material))
        if not any(name in hooks for name, _ in known.values()):
            wanted = " or ".join(f"void {name}(inout {argument})" for name, argument in known.values())
            raise ShaderError(f"{own or INLINE_SOURCE}:1: the shader must define {wanted}")
        # The empty function takes the blame for a brace left open, which would otherwise fall on our code.
        last = material[-1].first_line + material[-1].text.rstrip().count("\n")
        ending = Chunk(material[-1].file, last, "void end_of_material() {}")
        hook = Chunk(own, 1, f"#define {known[stage][0].upper()}_HOOK")
        material = [hook, *material, ending] if known[stage][0] in hooks else []
    path = SHADERS / (f"{variant.vertex}.vert.glsl" if stage == "vertex" else f"{variant.fragment}.frag.glsl")
    yield Chunk(path, 1, "\n#define ".join(["#version 330 core", f"{stage.upper()}_STAGE", *variant.defines]))
    yield from expand(read(path), path, SHADERS)


@lru_cache(maxsize=64)
def _split(text: str) -> list[str]:
    """Code and included names, in turn. Comments go: some compilers refuse anything but ASCII, even there."""
    return _INCLUDE.split(_COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text))


def _origin(chunks: list[Chunk], line: int) -> str:
    places = [f"{file}:{first + offset}" for file, first, text in chunks for offset in range(text.count("\n") + 1)]
    return places[min(line, len(places)) - 1]
