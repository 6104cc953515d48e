"""OBJ text as arrays. Lines are sorted and read with numpy, a block at a time, because there are millions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fpsgl.formats.context import NOT_TEXT, LoadContext
from fpsgl.formats.limits import MAGNITUDE, POLYGON_CORNERS, TRIANGLES, VERTICES
from fpsgl.scene.values import Array

BLOCK_BYTES = 1 << 20
SPACE, NEWLINE, SLASH = b" \n/"
LOWER_CASE = 0x20
JOINED = b"\f"  # stands for the break in a continued line, so that lines can still be counted
CONTINUATION = re.compile(rb"\\(?<=[\s\d/]\\)[ \t]*\n(?=[ \t]*[-+.\d])")
COMMENT = re.compile(rb"#.*")
WINDOWS_NAN = re.compile(rb"1\.#[A-Z]+\d*|nan\(\w+\)")
VERTEX_KINDS = {b"v": 6, b"vt": 2, b"vn": 3}  # with the most numbers that each can use
SETTINGS = {b"o", b"g", b"s", b"usemtl", b"mtllib"}


class StateChange(NamedTuple):
    face: int  # the first that it applies to
    keyword: str
    value: str


@dataclass
class Statements:
    positions: Array
    colors: Array  # NaN where a vertex has none
    uvs: Array
    normals: Array
    corners: Array  # [N, 3]: rows of positions, uvs and normals, or -1 for none
    face_sizes: Array
    settings: list[StateChange]


def read_statements(context: LoadContext, text: str) -> Statements:
    data = text.encode(errors="replace")
    if b"\0" in data.rstrip(b"\0"):
        raise context.error(f"{NOT_TEXT}, or export it as glTF")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    for stray in ("\N{NO-BREAK SPACE}", "\N{BYTE ORDER MARK}"):
        if stray in text:
            data = data.replace(stray.encode(), b" ")
    if b"\\" in data:
        data = CONTINUATION.sub(JOINED, data)
    parser = _StatementParser(context)
    start = 0
    while start < len(data):
        context.progress("Reading", start / len(data))
        end = data.find(b"\n", start + BLOCK_BYTES) + 1 or len(data)
        parser.read(_Block(data, start, end))
        start = end
    context.progress("Reading", 1)
    statements = parser.finish()
    if (statements.face_sizes[-1:] < 3).any() and data[data.rfind(b"\n") + 1 :].lstrip().startswith(b"f"):
        raise context.error("is truncated: it ends in the middle of a face")
    return statements


class _Block:
    """Whole lines of the file, with the keyword that starts each."""

    def __init__(self, data: bytes, start: int, end: int) -> None:
        self._data, self._start = data, start
        self._bytes = np.frombuffer(data[start:end] + b"\n\n\n", np.uint8)
        words, counts = _words(self._bytes)
        self._starts = words[(np.cumsum(counts) - counts)[counts > 0]]
        breaks = np.flatnonzero(self._bytes == NEWLINE)
        self._ends = breaks[counts > 0] + 1
        self._heads = [self._bytes[self._starts + offset] for offset in range(3)]

    def lines(self, keyword: bytes) -> Array:
        matches = self._heads[len(keyword)] <= SPACE
        for head, letter in zip(self._heads, keyword, strict=False):
            matches &= head | LOWER_CASE == letter
        return np.flatnonzero(matches)

    def arguments(self, lines: Array, keyword: bytes) -> bytes:
        """Those lines without their keywords and comments."""
        edges = np.stack([self._starts[lines] + len(keyword), self._ends[lines]], axis=1).ravel()
        wanted = np.repeat(np.arange(len(edges)) % 2 == 1, np.diff(edges, prepend=0))
        text: bytes = self._bytes[: len(wanted)][wanted].tobytes()
        if b"#" in text or b"(" in text:
            text = COMMENT.sub(b"", WINDOWS_NAN.sub(b"nan", text))
        return text

    def settings(self) -> Iterator[tuple[int, str, str]]:
        for line in np.flatnonzero(np.isin(self._heads[0] | LOWER_CASE, [word[0] for word in SETTINGS])).tolist():
            keyword, *value = self._text(line).split(None, 1)
            if keyword.lower() in SETTINGS:
                yield line, keyword.lower().decode(), b"".join(value).decode().strip()

    def quote(self, line: int) -> str:
        offset = self._start + int(self._starts[line])
        number = 1 + self._data.count(b"\n", 0, offset) + self._data.count(JOINED, 0, offset)
        return f"line {number} ({self._text(line).decode().strip()[:60]!r})"

    def _text(self, line: int) -> bytes:
        return self._bytes[self._starts[line] : self._ends[line]].tobytes()


class _StatementParser:
    def __init__(self, context: LoadContext) -> None:
        self._context = context
        self._vertices = {kind: [np.empty((0, width))] for kind, width in VERTEX_KINDS.items()}
        self._totals = np.zeros(3, np.int64)  # of each kind of vertex, so far
        self._corners, self._face_sizes = [np.empty((0, 3), np.int64)], [np.empty(0, np.int64)]
        self._faces = 0
        self._settings: list[StateChange] = []
        self._highest = [(0, "")] * 3  # the highest index of each kind and its line: it may point ahead

    def read(self, block: _Block) -> None:
        faces = block.lines(b"f")
        defined = np.empty((len(faces), 3), np.int64)  # vertices of each kind before each face
        for column, kind in enumerate(VERTEX_KINDS):
            lines = block.lines(kind)
            defined[:, column] = self._totals[column] + np.searchsorted(lines, faces)
            if len(lines):
                self._read_vertices(block, lines, kind)
                self._totals[column] += len(lines)
        if len(faces):
            self._read_faces(block, faces, defined)
        for line, keyword, value in block.settings():
            self._settings.append(StateChange(self._faces + int(faces.searchsorted(line)), keyword, value))
        self._faces += len(faces)

    def finish(self) -> Statements:
        corners = np.concatenate(self._corners)
        for column, (highest, line) in enumerate(self._highest):
            if column and not self._totals[column]:
                corners[:, column] = -1  # some exporters number UVs or normals that they never write
            elif highest > self._totals[column]:
                raise self._context.error(f"{line}: index {highest} is out of range: there are {self._totals[column]}")
        points, uvs, normals = (np.concatenate(blocks) for blocks in self._vertices.values())
        lengths = np.linalg.norm(normals, axis=1)
        if not (usable := (lengths > 0) & (lengths < np.inf)).all():  # zero or NaN, from a face with no area
            corners[~usable[corners[:, 2]], 2] = -1
        normals /= lengths[:, None]
        sizes = np.concatenate(self._face_sizes)
        return Statements(points[:, :3], points[:, 3:6], uvs, normals, corners, sizes, self._settings)

    def _read_vertices(self, block: _Block, lines: Array, kind: bytes) -> None:
        self._context.check(VERTICES, int(self._totals.max()) + len(lines))
        text = block.arguments(lines, kind)
        _, counts = _words(np.frombuffer(text, np.uint8))
        if b"," in text:  # after a number, or as its decimal point
            text = text.replace(b", ", b" ").replace(b",", b".")
        values = self._numbers(block, lines, text, np.float64, counts)
        rows = _table(values, counts, VERTEX_KINDS[kind], np.nan)
        if kind == b"v":
            self._require(block, lines, (np.abs(rows[:, :3]) <= MAGNITUDE).all(axis=1), "needs three finite numbers")
        self._vertices[kind].append(rows)

    def _read_faces(self, block: _Block, lines: Array, defined: Array) -> None:
        text = block.arguments(lines, b"f").replace(b"//", b"/0/")
        characters = np.frombuffer(text, np.uint8)
        words, sizes = _words(characters)
        self._require(block, lines, sizes > 0, "is truncated: it has no corners")
        self._context.check(POLYGON_CORNERS, int(sizes.max()))
        self._context.spend(TRIANGLES, int(np.maximum(sizes - 2, 0).sum()))
        inner_slashes = np.append((characters[:-1] == SLASH) & (characters[1:] > SPACE), False)
        fields = 1 + np.add.reduceat(inner_slashes, words, dtype=np.int32)
        counts = np.add.reduceat(fields, np.cumsum(sizes) - sizes)
        corners = _table(self._numbers(block, lines, text.replace(b"/", b" "), np.int64, counts), fields, 3, 0)
        lines = np.repeat(lines, sizes)
        self._require(block, lines, corners[:, 0] != 0, "index 0 is out of range: OBJ counts from 1")
        if (relative := corners < 0).any():
            corners += relative * (np.repeat(defined, sizes, axis=0) + 1)
            self._require(block, lines, ~(relative & (corners < 1)).any(axis=1), "a negative index is out of range")
        for column, indices in enumerate(corners.T):
            row = indices.argmax()
            if indices[row] > max(self._totals[column], self._highest[column][0]):
                self._highest[column] = int(indices[row]), block.quote(lines[row])
        self._corners.append(corners - 1)
        self._face_sizes.append(sizes)

    def _numbers(self, block: _Block, lines: Array, text: bytes, dtype: type, counts: Array) -> Array:
        """All the numbers of the text, which should have `counts` on each line."""
        values = _parse(text, dtype, counts.sum())
        if values is None:
            rows = zip(lines, text.split(b"\n"), counts, strict=False)
            line = next((line for line, row, count in rows if _parse(row, dtype, count) is None), lines[0])
            raise self._context.error(f"{block.quote(line)}: cannot be read as numbers")
        return values

    def _require(self, block: _Block, lines: Array, good: Any, cause: str) -> None:
        if not good.all():
            raise self._context.error(f"{block.quote(lines[good.argmin()])}: {cause}")


def _words(characters: Array) -> tuple[Array, Array]:
    """Where each word starts, and how many are on each line."""
    starts = characters > SPACE
    starts[1:] &= characters[:-1] <= SPACE
    words = np.flatnonzero(starts)
    return words, np.diff(np.searchsorted(words, np.flatnonzero(characters == NEWLINE)), prepend=0)


def _parse(text: bytes, dtype: type, count: int) -> Array | None:
    try:
        values: Array = np.fromstring(text, dtype, sep=" ") if count else np.empty(0, dtype)
    except ValueError:
        return None
    return values if len(values) == count else None


def _table(values: Array, counts: Array, width: int, missing: float) -> Array:
    """Rows of `counts` values each, cut or padded to one width."""
    table = np.full((len(counts), width), missing, values.dtype)
    if (counts == counts[0]).all():
        table[:, : counts[0]] = values.reshape(len(counts), counts[0])[:, :width]
    else:
        starts = np.cumsum(counts) - counts
        for column in range(width):
            table[counts > column, column] = values[starts[counts > column] + column]
    return table
