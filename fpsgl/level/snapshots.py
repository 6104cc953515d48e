"""A level's state as bytes: a checksum, each animator's clips, the agents, and then the world."""

import zlib
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from fpsgl._core import World
from fpsgl.level.animator import LevelAnimator

if TYPE_CHECKING:
    from fpsgl.navigation import Agents


def save(world: World, animators: list[LevelAnimator], agents: "Agents | None") -> bytes:
    data = b"".join(animator.save() for animator in animators) + (agents.save() if agents else b"") + world.snapshot()
    return _checksum(data, animators, agents) + data


def restore(data: bytes, world: World, animators: list[LevelAnimator], agents: "Agents | None") -> None:
    check, data = bytes(memoryview(data)[:4]), bytes(data[4:])
    if check != _checksum(data, animators, agents):
        raise ValueError("the snapshot is damaged, or is not of this level")
    starts = list(accumulate((animator.state_size for animator in animators), initial=0))
    clips = starts[-1]
    size = clips + (agents.state_size if agents else 0)
    world.restore(data[size:])  # first, since it changes nothing if it refuses
    if agents:
        agents.load(data[clips:size])
    reshaped = [each.load(data[a:b]) for each, (a, b) in zip(animators, pairwise(starts), strict=True)]
    if any(reshaped):
        world.restore(data[size:])  # a change of shape wakes what is near


def _checksum(data: bytes, animators: list[LevelAnimator], agents: "Agents | None") -> bytes:
    clips = sum(len(animator.playbacks) for animator in animators)
    return zlib.crc32(data, clips + 1 + (len(list(agents or ())) << 16)).to_bytes(4)
