"""The first line of a recording: what it is, and the level that it was made in."""

import hashlib
from typing import Annotated, Literal

import msgspec
import numpy as np
from numpy.typing import ArrayLike

FORMAT = "fpsgl-recording"
VERSION = 2  # it only adds to version 1, so one reader serves both


class RecordedLevel(msgspec.Struct, frozen=True):
    path: str | None = None  # None for the built-in playground
    scale: Annotated[float, msgspec.Meta(ge=1e-9, le=1e9)] = 1.0  # as `load_scene` allows
    up: Literal["y", "z"] = "y"
    fingerprint: str = ""
    in_code: bool = False  # it was made by a program, and has no path


class RecordedGame(msgspec.Struct, frozen=True):
    """The `App` that made a recording."""

    seed: Annotated[int, msgspec.Meta(ge=0)]
    demo: bool = True
    name: str = "App"  # of its class, for messages only
    villagers: bool = False  # they are solid, so a replay needs them too


class Version(msgspec.Struct, frozen=True):
    """The part of the header that is the same in every version."""

    format: str
    version: int


class Header(Version, frozen=True):
    fpsgl: str
    level: RecordedLevel
    game: RecordedGame | None = None


def fingerprint(vertices: ArrayLike, triangles: ArrayLike) -> str:
    """Names a level's geometry, as `Scene.triangles` gives it."""
    digest = hashlib.sha256(np.ascontiguousarray(vertices, "<f4").data)
    digest.update(np.ascontiguousarray(triangles, "<u4").data)
    return digest.hexdigest()
