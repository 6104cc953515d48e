"""Clips made from a few key poses."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from tools.character.cycles import spline
from tools.character.skeleton import Pose


def keyed(poses: Mapping[float, Pose], share: float) -> Pose:
    """A spline through every number of the poses, which are listed by their share of the clip."""

    def between(values: Sequence[Any]) -> Any:
        first: Any = values[0]
        if is_dataclass(values[0]):
            return type(first)(*(between([getattr(each, field.name) for each in values]) for field in fields(first)))
        if isinstance(first, tuple) and is_dataclass(first[0]):
            return tuple(between(column) for column in zip(*values, strict=True))
        return spline(share, list(poses), values)

    pose: Pose = between(list(poses.values()))
    return pose
