"""Clips from outside a model's own file: the built-in character's, and those of other files."""

import os
from copy import copy
from functools import cache
from pathlib import Path

import numpy as np

from fpsgl.animation.bone_names import bare_name
from fpsgl.animation.clip_names import is_meaningless
from fpsgl.animation.humanoid import find_humanoid, place
from fpsgl.animation.retargeting import retarget
from fpsgl.errors import LoadError
from fpsgl.files import ASSETS
from fpsgl.formats import load_scene
from fpsgl.scene import Clip, Node, Scene

SAME_RIG = 0.02  # of a skeleton's size: the median distance between two exports' joints, in their parents' axes
SHARED_BONES = 0.7  # of those that the clips move, which one rig must have of the other's


@cache
def built_in_model() -> Scene:
    """The hiker. All callers share it, so it must not be changed."""
    return load_scene(ASSETS / "character.glb")


def load_clips(source: str | os.PathLike[str] | Scene, model: Scene) -> list[Clip]:
    """The clips of `source`, for the nodes of `model`. One that is only called "mixamo.com" takes its file's name."""
    stat = None if isinstance(source, Scene) or not Path(source).is_file() else Path(source).stat()
    key = source if isinstance(source, Scene) else (Path(source).resolve(), stat and (stat.st_mtime_ns, stat.st_size))
    loaded: dict[object, list[Clip]] = vars(model).setdefault("_loaded_clips", {})  # for all of the model's copies
    if key not in loaded:
        loaded[key] = _carry_over(source, model)
    return loaded[key]


def _carry_over(source: str | os.PathLike[str] | Scene, model: Scene) -> list[Clip]:
    path, other = (None, source) if isinstance(source, Scene) else (Path(source), load_scene(source))
    clips = [clip for clip in other.animations if clip.channels]
    if path and (unnamed := [clip for clip in clips if is_meaningless(clip.name)]):
        # Beside the real clip, exporters often leave a still "Take 001".
        real = copy(max(unnamed, key=lambda clip: sum(np.ptp(each.values, axis=0).any() for each in clip.channels)))
        real.name = path.stem
        clips = [real, *(clip for clip in clips if clip not in unnamed)]
    if not clips:
        raise LoadError(path or "the scene", "has no clips")
    twins = _twins(other, model)
    if _is_same_rig({channel.node for clip in clips for channel in clip.channels}, twins):
        return [clip.retargeted(twins) for clip in clips]
    theirs, ours = find_humanoid(other), find_humanoid(model)
    if theirs is None or ours is None:
        which = "its own" if ours else "the character's"
        raise LoadError(path or "the scene", f"its clips are for another skeleton, and {which} is not a humanoid")
    return retarget(clips, theirs, ours)


def _twins(other: Scene, model: Scene) -> dict[Node, Node]:
    def by_name(scene: Scene) -> dict[tuple[str, bool], Node]:
        return {(bare_name(node.name), bool(node.parts)): node for node in reversed(scene.nodes)}

    ours = by_name(model)
    return {node: ours[key] for key, node in by_name(other).items() if key in ours}


def _is_same_rig(moved: set[Node], twins: dict[Node, Node]) -> bool:
    """Whether keys mean the same on both: the bones are as long, and hang from something that is placed alike."""
    shared = [node for node in moved if node in twins]
    if len(shared) < SHARED_BONES * len(moved):
        return False
    for node in shared:
        if node.parent not in moved:
            above, ours = (each.parent.world_matrix if each.parent else np.eye(4) for each in (node, twins[node]))
            if np.abs(above - ours)[:3].max() > SAME_RIG * np.abs(above[:3]).max():
                return False
    inner = [node for node in shared if node.parent in moved]
    size = max((np.linalg.norm(place(node) - place(shared[0])) for node in shared), default=0)
    gaps = [
        np.subtract(node.position, twins[node].position) @ (node.parent or node).world_matrix[:3, :3] for node in inner
    ]
    return not gaps or bool(np.quantile(np.linalg.norm(gaps, axis=1), 0.75) <= SAME_RIG * size / 4)
