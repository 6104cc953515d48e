"""A clip's channels as one track for the core, which every copy of its model shares."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from fpsgl._core import Track
from fpsgl.animation.poses import COLUMNS, NO_TRANSFORM, POSITION
from fpsgl.scene import Channel, Clip, Node
from fpsgl.scene.transforms import normalized, same_hemisphere
from fpsgl.scene.values import Array

Layer: TypeAlias = tuple[Track, float, float, bytes | None, bool]  # time, weight, bone mask and whether it is additive

MASK_BITS = {"position": 1, "rotation": 2, "scale": 4, "morph_weights": 8}  # a mask has a byte for each bone
TOLERANCE, MOST_HALVINGS = 3e-5, 9  # of a channel's range, between a track and the curve that it stands for
NARROW_ARC = 0.995  # a dot product of two keys, above which a straight blend is close enough
MOST_POSES = 1_000_000  # frames times bones. A clip with more is sampled evenly
MIN_TRAVEL = 1e-6


class ClipTrack(NamedTuple):
    track: Track
    mask: Array  # what it moves
    times: Array
    path: Array | None  # [frames, 3]: the root motion that was taken out of it, in the model's space


_shared: WeakKeyDictionary[Clip, dict[object, ClipTrack]] = WeakKeyDictionary()


def clip_track(clip: Clip, bones: Mapping[Node, int], nodes: Sequence[Node], in_place: bool) -> ClipTrack:
    """`nodes` are a copy's, from its root, and `bones` gives the place among them of each channel's node."""
    channels = [channel for channel in clip.channels if channel.node in bones]
    places = tuple(bones[channel.node] for channel in channels)
    baked, key = _shared.setdefault(clip.original, {}), (places, len(nodes), in_place)
    if key not in baked:
        baked[key] = _bake(clip, channels, places, nodes, in_place)
    return baked[key]


def _bake(
    clip: Clip, channels: list[Channel], places: Sequence[int], nodes: Sequence[Node], in_place: bool
) -> ClipTrack:
    mask = np.zeros(len(nodes), np.uint8)
    for channel, place in zip(channels, places, strict=True):
        mask[place] |= MASK_BITS[channel.target]
    moves = [(channel, place) for channel, place in zip(channels, places, strict=True) if channel.target in COLUMNS]
    moved = sorted({place for _, place in moves})
    columns = {place: column for column, place in enumerate(moved)}
    times = _frame_times([channel for channel, _ in moves], MOST_POSES // (len(moved) + 1)) if moves else np.zeros(1)
    poses = np.tile(NO_TRANSFORM, (len(times), len(moved), 1))
    for channel, place in moves:
        is_still = channel.interpolation != "cubic" and (channel.values == channel.values[0]).all()  # as most are
        poses[:, columns[place], COLUMNS[channel.target]] = channel.keys[0] if is_still else channel.sample(times)
    path = _take_root_motion(poses, [nodes[place] for place in moved], nodes[0]) if in_place else None
    return ClipTrack(Track(times - clip.start, poses, moved), mask, times - clip.start, path)


def _frame_times(channels: Sequence[Channel], most: int) -> Array:
    """Every key, and enough times between them for straight blends to follow steps, curves and wide turns."""
    times = []
    for channel in channels:
        keys = channel.times
        jumps = keys[1:] if channel.interpolation == "step" else keys[1:][keys[1:] == keys[:-1]]
        times.append(_refined(channel, np.union1d(keys, np.nextafter(jumps, -np.inf)), most))
    merged = np.unique(np.concatenate(times))
    return merged if len(merged) <= most else np.linspace(merged[0], merged[-1], max(most, 2))


def _refined(channel: Channel, times: Array, most: int) -> Array:
    """Halves each span in which a straight blend strays. An arc's is exact in the middle, so it is tried off centre."""
    is_rotation = channel.target == "rotation"
    if channel.interpolation != "cubic":
        is_arc = is_rotation and channel.interpolation == "linear"
        if not is_arc or np.abs((channel.keys[1:] * channel.keys[:-1]).sum(axis=1)).min(initial=1) > NARROW_ARC:
            return times
    tolerance = TOLERANCE * (1 if is_rotation else np.ptp(channel.hull(), axis=0).max())
    for _ in range(MOST_HALVINGS):
        spans, keys, errors = np.diff(times), channel.sample(times), np.zeros(len(times) - 1)
        for share in 0.25, 0.75:
            exact = channel.sample(times[:-1] + share * spans)
            start, end = (same_hemisphere(each, exact) if is_rotation else each for each in (keys[:-1], keys[1:]))
            straight = start + share * (end - start)
            errors = np.maximum(errors, np.abs(exact - (normalized(straight) if is_rotation else straight)).max(axis=1))
        if len(times) > most or not (strays := errors > tolerance).any():
            break
        times = np.union1d(times, (times[:-1] + spans / 2)[strays])
    return times


def _take_root_motion(poses: Array, nodes: Sequence[Node], root: Node) -> Array | None:
    """Takes its level motion from the topmost of the bones that travel, and returns that."""
    to_model = np.linalg.pinv(root.world_matrix[:3, :3])
    axes = [(node.parent or root).world_matrix[:3, :3] @ to_model if node.scene else np.zeros((3, 3)) for node in nodes]
    paths = [(poses[:, k, POSITION] - poses[0, k, POSITION]) @ each * (1, 0, 1) for k, each in enumerate(axes)]
    travels = np.array([np.linalg.norm(path[-1]) for path in paths])
    if travels.max(initial=0) < MIN_TRAVEL:
        return None
    bone = int((travels > travels.max() / 2).argmax())
    poses[:, bone, POSITION] -= paths[bone] @ np.linalg.pinv(axes[bone])
    return np.asarray(paths[bone])
