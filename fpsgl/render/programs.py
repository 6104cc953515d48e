"""GLSL programs: put together from files, compiled once for each set of defines, and reloaded when a file is saved."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import moderngl

from fpsgl.render.interrupts import signals_deferred
from fpsgl.scene import Shader
from fpsgl.text import decode_text

SHADERS = Path(str(import_module("fpsgl.shaders").__file__)).parent
BLOCK_BINDINGS = {"View": 0, "Frame": 1}
INLINE_SOURCE = "<shader source>"
COARSEST_CLOCK = 2.0  # seconds, on FAT: two saves closer than this may have one modification time

_INCLUDE = re.compile(r'^[ \t]*#include[ \t]+"(.+)".*', re.MULTILINE)
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
# Mesa writes "0:12(5): error: ...", NVIDIA "0(12) : error ...", and AMD, Intel and Apple "ERROR: 0:12: ...".
_LOGGED_ERROR = re.compile(r"^(?:ERROR: )?\d+[:(](\d+)\)?(?:\(\d+\))? ?: *(?!warning)(\S.*)", re.MULTILINE)
_HOOKS = {"vertex": "vertex", "fragment": "surface"}


class ShaderError(ValueError):
    """GLSL that cannot be used. The message starts with the file and line."""


class Recipe(NamedTuple):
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
    """A compiled recipe. It skips uniforms that the compiler dropped, or that already have the value."""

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


class SourceFile:
    """A file as it was last read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp: object = object()
        self.content: bytes | str = ""  # or why it could not be read

    def refresh(self) -> bool:
        """Whether it has changed."""
        before = self.content
        try:
            status = self._path.stat()
            if (stamp := (status.st_mtime_ns, status.st_size, status.st_ino)) != self._stamp:
                is_settled = abs(time.time() - status.st_mtime) > COARSEST_CLOCK
                self.content, self._stamp = self._path.read_bytes(), stamp if is_settled else None
        except OSError as error:
            self.content, self._stamp = str(error.strerror), None
        return self.content != before

    def text(self) -> str:
        if isinstance(self.content, str):
            raise ShaderError(f"{self._path}: {self.content}")
        text = self.content.decode() if self._path.is_relative_to(SHADERS) else decode_text(self.content)
        return text.replace("\r\n", "\n")


class Programs:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._programs: dict[Recipe, Program] = {}
        self._texts: dict[Path, str] = {}  # the last that compiled
        self._files: dict[Path, SourceFile] = {}
        self._saved: set[Path] = set()  # and not yet compiled
        self.errors: dict[Path, str] = {}

    def get(self, recipe: Recipe) -> Program:
        if recipe not in self._programs:
            texts = dict(self._texts)
            with signals_deferred():
                self._programs[recipe] = self._compile(recipe, texts)
                self._texts = texts
        return self._programs[recipe]

    def reload(self) -> None:
        """Recompiles what uses a file that was saved. If any of it fails, all of it stays as it was."""
        self._saved.update(path for path, file in self._files.items() if file.refresh())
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
        compiled: dict[Recipe, Program] = {}
        try:
            for recipe, program in self._programs.items():
                if program.paths & paths:
                    compiled[recipe] = self._compile(recipe, texts)
        except ShaderError as error:
            for program in compiled.values():
                program.gl.release()
            if len(paths) == 1:
                self.errors |= dict.fromkeys(paths, str(error))
            return False
        for recipe in compiled:
            self._programs[recipe].gl.release()
        self._programs |= compiled
        self._texts = texts
        self.errors = {path: error for path, error in self.errors.items() if path not in paths}
        return True

    def _compile(self, recipe: Recipe, texts: dict[Path, str]) -> Program:
        paths = set()

        def read(path: Path) -> str:
            paths.add(path)
            if path not in texts:
                if path not in self._files:
                    file = SourceFile(path)
                    file.refresh()
                    self._files[path] = file
                texts[path] = self._files[path].text()
            return texts[path]

        stages = {stage: list(_assemble(recipe, stage, read)) for stage in _HOOKS}
        vertex, fragment = ("\n".join(chunk.text for chunk in chunks) for chunks in stages.values())
        try:
            return Program(self._ctx.program(vertex_shader=vertex, fragment_shader=fragment), paths)
        except moderngl.Error as error:
            report = str(error)
        chunks = stages["vertex" if "vertex_shader" in report else "fragment"]
        name = recipe.fragment if recipe.shader is None else recipe.shader.path or INLINE_SOURCE
        if not (found := _LOGGED_ERROR.search(report)):
            raise ShaderError(f"{name}: {' '.join(report.replace('=', '').split())}")
        origin = _origin(chunks, int(found[1]))
        may_clash = recipe.shader is not None and origin.startswith(str(SHADERS))
        raise ShaderError(f"{origin}: {found[2].strip()}" + (f" (compiled with {name})" if may_clash else ""))

    def release(self) -> None:
        while self._programs:
            self._programs.popitem()[1].gl.release()


def _assemble(recipe: Recipe, stage: str, read: Callable[[Path], str]) -> Iterator[Chunk]:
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
    if recipe.shader is not None:
        own = Path(recipe.shader.path) if recipe.shader.path else None
        text = read(own) if own else recipe.shader.source or ""
        material = list(expand(text, own or INLINE_SOURCE, own.parent if own else Path()))
        hooks = re.findall(r"\bvoid\s+(vertex|surface)\s*\(", "\n".join(chunk.text for chunk in material))
        if not hooks:
            wanted = "void surface(inout Surface s) or void vertex(inout Vertex v)"
            raise ShaderError(f"{own or INLINE_SOURCE}:1: a material's shader must define {wanted}")
        # The empty function takes the blame for a brace left open, which would otherwise fall on our code.
        last = material[-1].first_line + material[-1].text.rstrip().count("\n")
        ending = Chunk(material[-1].file, last, "void end_of_material() {}")
        hook = Chunk(own, 1, f"#define {_HOOKS[stage].upper()}_HOOK")
        material = [hook, *material, ending] if _HOOKS[stage] in hooks else []
    path = SHADERS / (f"{recipe.vertex}.vert.glsl" if stage == "vertex" else f"{recipe.fragment}.frag.glsl")
    yield Chunk(path, 1, "\n#define ".join(["#version 330 core", f"{stage.upper()}_STAGE", *recipe.defines]))
    yield from expand(read(path), path, SHADERS)


@lru_cache(maxsize=64)
def _split(text: str) -> list[str]:
    """Code and included names, in turn. Comments go: some compilers refuse anything but ASCII, even there."""
    return _INCLUDE.split(_COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text))


def _origin(chunks: list[Chunk], line: int) -> str:
    places = [f"{file}:{first + offset}" for file, first, text in chunks for offset in range(text.count("\n") + 1)]
    return places[min(line, len(places)) - 1]
