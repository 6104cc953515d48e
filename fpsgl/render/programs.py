"""GLSL programs: put together from files, compiled once for each set of defines, and reloaded when a file is saved."""

import logging
import re
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import moderngl

from fpsgl.scene import Shader

SHADERS = Path(str(files("fpsgl.shaders")))
BLOCK_BINDINGS = {"View": 0, "Frame": 1}
INLINE_SOURCE = "<shader source>"

_INCLUDE = re.compile(r'\s*#include\s+"(.+)"')
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
# Mesa writes "0:12(5): error: ...", NVIDIA "0(12) : error ...", and AMD, Intel and Apple "ERROR: 0:12: ...".
_LOGGED_ERROR = re.compile(r"^(?:ERROR: )?\d+[:(](\d+)\)?(?:\(\d+\))? ?: *(?!warning)(\S.*)", re.MULTILINE)
_HOOKS = {"vertex": "vertex", "fragment": "surface"}

log = logging.getLogger("fpsgl")


class ShaderError(ValueError):
    """GLSL that cannot be used. The message starts with the file and line."""


class Recipe(NamedTuple):
    vertex: str
    fragment: str
    defines: tuple[str, ...] = ()
    shader: Shader | None = None  # takes the place of `#include "material"`


class Line(NamedTuple):
    origin: str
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
            if isinstance(value, bytes):  # the compiler may have dropped an array's tail
                uniform = self.uniforms[name]
                uniform.write(value[: uniform.array_length * uniform.element_size])  # type: ignore[attr-defined]
            else:
                self.uniforms[name].value = value
            self._values[name] = value


class Programs:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._programs: dict[Recipe, Program] = {}
        self._texts: dict[Path, str] = {}  # the last that compiled
        self._stamps: dict[Path, object] = {}
        self.errors: dict[Path, str] = {}

    def get(self, recipe: Recipe) -> Program:
        if recipe not in self._programs:
            texts = dict(self._texts)
            self._programs[recipe] = self._compile(recipe, texts)
            self._texts = texts
        return self._programs[recipe]

    def reload(self) -> None:
        """Recompiles what uses a file that was saved. If any of it fails, all of it stays as it was."""
        saved = {path for path in self._texts if self._stamps[path] != _stamp(path)}
        # A file that failed is tried again whenever another is saved, since the two changes may belong together.
        for paths in [saved | set(self.errors), *({path} for path in saved)] if saved else []:
            self._stamps |= {path: _stamp(path) for path in paths}
            if self._recompile(paths) and paths >= saved:
                break
        for path in saved & set(self.errors):
            log.warning("%s (keeping the last good shader)", self.errors[path])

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
                self._stamps[path] = _stamp(path)
                try:
                    texts[path] = path.read_text(encoding="utf-8-sig", errors="replace")
                except OSError as error:
                    raise ShaderError(f"{path}: {error.strerror}") from None
            return texts[path]

        stages = {stage: list(_assemble(recipe, stage, read)) for stage in _HOOKS}
        vertex, fragment = ("\n".join(line.text for line in lines) for lines in stages.values())
        try:
            return Program(self._ctx.program(vertex_shader=vertex, fragment_shader=fragment), paths)
        except moderngl.Error as error:
            report = str(error)
        lines = stages["vertex" if "vertex_shader" in report else "fragment"]
        if found := _LOGGED_ERROR.search(report):
            raise ShaderError(f"{lines[min(int(found[1]), len(lines)) - 1].origin}: {found[2]}")
        name = recipe.fragment if recipe.shader is None else recipe.shader.path or INLINE_SOURCE
        raise ShaderError(f"{name}: {' '.join(report.replace('=', '').split())}")

    def release(self) -> None:
        while self._programs:
            self._programs.popitem()[1].gl.release()


def _assemble(recipe: Recipe, stage: str, read: Callable[[Path], str]) -> Iterator[Line]:
    def expand(text: str, name: object, folder: Path, within: tuple[Path, ...] = ()) -> Iterator[Line]:
        # Comments go, because some compilers refuse any character outside ASCII, even there.
        code = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
        for number, line in enumerate(code.split("\n"), 1):
            if not (include := _INCLUDE.match(line)):
                yield Line(f"{name}:{number}", line)
            elif include[1] == "material":
                yield from material
            elif (path := (folder / include[1]).resolve()) in within:
                raise ShaderError(f"{name}:{number}: {include[1]} includes itself")
            else:
                yield from expand(read(path), path, path.parent, (*within, path))

    material: list[Line] = []
    if recipe.shader is not None:
        own = recipe.shader.path and Path(recipe.shader.path)
        text = read(own) if own else recipe.shader.source or ""
        material = list(expand(text, own or INLINE_SOURCE, own.parent if own else Path()))
        hooks = re.findall(r"\bvoid\s+(vertex|surface)\s*\(", "\n".join(line.text for line in material))
        if not hooks:
            wanted = "void surface(inout Surface s) or void vertex(inout Vertex v)"
            raise ShaderError(f"{own or INLINE_SOURCE}:1: a material's shader must define {wanted}")
        hook = Line(str(own), f"#define {_HOOKS[stage].upper()}_HOOK")
        material = [hook, *material] if _HOOKS[stage] in hooks else []
    path = SHADERS / f"{recipe.vertex}.vert.glsl" if stage == "vertex" else SHADERS / f"{recipe.fragment}.frag.glsl"
    yield Line(str(path), "#version 330 core")
    yield from (Line(str(path), f"#define {define}") for define in (f"{stage.upper()}_STAGE", *recipe.defines))
    yield from expand(read(path), path, SHADERS)


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
