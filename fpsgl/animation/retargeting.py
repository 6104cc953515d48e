"""Carries a clip from one humanoid to another, whatever their proportions, bone axes and rest poses.

Each bone turns from its rest as its counterpart does, seen from the body's own left, up and front. Limbs are first laid
along their counterparts, which makes a T pose and an A pose the same. The legs are then solved to keep to the ground.
"""

import math
from collections.abc import Container, Iterable, Mapping

import numpy as np

from fpsgl.animation.humanoid import Humanoid, Limb, place
from fpsgl.animation.poses import COLUMNS, POSITION, ROTATION, SCALE
from fpsgl.scene import Channel, Clip, Node
from fpsgl.scene.transforms import compose, decompose, normalized, quat_from_euler, same_hemisphere
from fpsgl.scene.values import Array

FRAME_RATE, FEWEST_FRAMES, MOST_FRAMES = 30, 64, 20_000
BENT = math.sin(math.radians(20))  # a limb that rests straighter than this does not show which way it bends
WIDEST_SPREAD = math.radians(35)  # that is added to keep arms out of a wide body
ARM_LIFTS = np.radians(np.arange(0, 70, 10))
STRAIGHTEST = 0.999  # of a leg's length
X, Y, Z = np.eye(3)


class _Body:
    """A humanoid's rest pose, in its own axes: X is its left, and Z its front."""

    def __init__(self, humanoid: Humanoid) -> None:
        self.humanoid, self.to_body = humanoid, np.eye(4)
        self.to_body[:3, :3] = humanoid.axes.T
        self.soles = [self.surface(leg.end) for leg in humanoid.legs]
        self.legginess = humanoid.leg_length / np.ptp(np.vstack(list(humanoid.points.values()))[:, 1])
        self.frames = {limb: self._frames(limb, Z) for limb in humanoid.arms}
        self.frames |= {limb: self._frames(limb, -Z) for limb in humanoid.legs}

    def rest(self, node: Node) -> Array:
        return np.asarray(node.world_matrix @ self.to_body)

    def at(self, node: Node) -> Array:
        return np.asarray(place(node) @ self.to_body[:3, :3])

    def surface(self, node: Node) -> Array:
        return np.vstack([self.at(node), self.humanoid.surface(node) @ self.to_body[:3, :3]])

    def _frames(self, limb: Limb, bends_to: Array) -> tuple[Array, Array]:
        """For its two bones, rows of the way along it, its hinge, and their cross product."""
        upper, lower = normalized(np.diff([self.at(node) for node in limb], axis=0))
        hinge = np.cross(upper, lower)
        if np.linalg.norm(hinge) < BENT:
            hinge = np.cross(normalized(upper + lower), bends_to)
        return _frame(upper, hinge), _frame(lower, hinge)

    def arm_clearance(self) -> float:
        """The angle at which a hanging arm would just clear the hips."""
        humanoid, arm = self.humanoid, self.humanoid.arms[0]
        trunk = (humanoid.hips, *humanoid.spine[:-1], humanoid.legs[0].upper)
        owners = [node for bone in trunk for node in (bone, *(child for child in bone.children if child.parts))]
        points = [humanoid.points[node] @ self.to_body[:3, 0] for node in owners if node in humanoid.points]
        shoulder, hand = self.at(arm.upper), self.at(arm.end)
        side = max((each.max() for each in points), default=shoulder[0])
        return math.atan2(side - shoulder[0], np.linalg.norm(hand - shoulder))


def retarget(clips: Iterable[Clip], source: Humanoid, target: Humanoid, stoops: Container[Clip] = ()) -> list[Clip]:
    """In `stoops`, such as a crouch, a short-legged body bends over less, or its head would meet the floor."""
    old, new = _Body(source), _Body(target)
    return [_retarget(clip, old, new, min(new.legginess / old.legginess, 1) if clip in stoops else 1) for clip in clips]


def _retarget(clip: Clip, old: _Body, new: _Body, stoop: float) -> Clip:
    source, target = old.humanoid, new.humanoid
    frames = int(np.clip(math.ceil((clip.duration - clip.start) * FRAME_RATE), FEWEST_FRAMES, MOST_FRAMES))
    times = np.linspace(clip.start, clip.duration, frames + 1)
    posed = _world_matrices(clip, times, old)
    turns = {node: _unit_axes(old.rest(node)).T @ _unit_axes(posed[node]) for node in source.bones}
    bent = (source.hips, *source.spine, *source.neck) if stoop < 1 else ()
    wanted = _turns(
        old, new, turns | {node: _unit_axes(np.eye(3) * (1 - stoop) + turns[node] * stoop) for node in bent}
    )
    ratio = target.leg_length / source.leg_length
    # The hips are placed by the point between the legs, since rigs put the bone itself anywhere.
    crotch = np.mean([posed[leg.upper][:, 3, :3] for leg in source.legs], axis=0)
    old_crotch, new_crotch = (np.mean([body.at(leg.upper) for leg in body.humanoid.legs], 0) for body in (old, new))
    ankles = [np.mean([body.at(leg.end)[1] for leg in body.humanoid.legs]) for body in (old, new)]
    crotch = (crotch - (*old_crotch[:1], ankles[0], *old_crotch[2:])) * ratio + (
        new_crotch[0],
        ankles[1],
        new_crotch[2],
    )
    places = {target.hips: crotch + (new.at(target.hips) - new_crotch) @ wanted[target.hips]}
    world = _pose(new, wanted, places, len(times))
    for arm in target.arms if stoop < 1 else ():
        lift = _arm_lift(new, arm, world, wanted[arm.lower])
        wanted |= {node: wanted[node] @ lift for node in arm if node in wanted}
    for side, (leg, model) in enumerate(zip(target.legs, source.legs, strict=True)):
        hip = world[leg.upper][:, 3, :3]
        ankle = hip + (posed[model.end][:, 3, :3] - posed[model.upper][:, 3, :3]) * ratio
        # A foot of another size must stand as far above the floor.
        heights = [
            _lowest(body, side, each, at)
            for body, each, at in ((old, turns, posed[model.end][:, 3, :3]), (new, wanted, ankle))
        ]
        ankle[:, 1] += heights[0] * ratio - heights[1]
        hinge = old.frames[model][0][1] @ turns[model.upper]
        wanted[leg.upper], wanted[leg.lower], ankle = _solve_leg(new, leg, hip, ankle, hinge)
        if leg.lower not in leg.end.ancestors():
            places[leg.end] = ankle
    channels, world = [], _pose(new, wanted, places, len(times))
    for node in wanted:
        local = world[node] @ np.linalg.inv(world[node.parent])
        rotations = decompose(local / np.append(np.where(node.scale, node.scale, 1), 1)[:, None])[1]
        channels.append(Channel(node, "rotation", times, same_hemisphere(rotations, rotations[0])))
        if node in places:
            channels.append(Channel(node, "position", times, local[:, 3, :3]))
    return Clip(clip.name, channels, dict(clip.extras))


def _turns(old: _Body, new: _Body, turns: Mapping[Node, Array]) -> dict[Node, Array]:
    """How each of the new body's bones turns from its rest, as [frames, 3, 3]."""
    source, target = old.humanoid, new.humanoid
    wanted = {target.hips: turns[source.hips]}
    chains = ((source.hips, *source.spine), target.spine), ((source.spine[-1], *source.neck), target.neck)
    for theirs, ours in chains:
        for number, node in enumerate(ours, 1):
            index, amount = divmod(number / len(ours) * (len(theirs) - 1), 1)
            below, above = (turns[theirs[min(int(index) + step, len(theirs) - 1)]] for step in (0, 1))
            wanted[node] = _unit_axes(below + amount * (above - below))
    spread = min(max(new.arm_clearance() - max(old.arm_clearance(), 0), 0), WIDEST_SPREAD)
    for sign, arm, model in zip((1, -1), target.arms, source.arms, strict=True):
        upper, lower = (a.T @ b for a, b in zip(new.frames[arm], old.frames[model], strict=True))
        # Spread about the chest's front, and only as far as the arm hangs.
        chest, aim = turns[source.spine[-1]], old.frames[model][0][0] @ turns[model.upper]
        hanging = np.einsum("fi,fi->f", aim, -chest[:, 1]).clip(0, 1)
        rolls = compose((0, 0, 0), [quat_from_euler(roll=sign * spread * each) for each in hanging])[:, :3, :3]
        out = chest.swapaxes(1, 2) @ rolls @ chest
        wanted |= {
            node: laid @ turns[twin] @ out for node, twin, laid in zip(arm, model, (upper, lower, lower), strict=True)
        }
        if len(arm.lower.children) > 1 and not arm.end.parts and len(list(arm.end.walk())) < 4:
            del wanted[arm.end]  # one finger of several, on a rig with no wrist
    for leg, model, toe, twin in zip(target.legs, source.legs, target.toes, source.toes, strict=True):
        wanted[leg.end] = turns[model.end]
        wanted |= {toe: turns[twin or model.end]} if toe else {}
    return wanted


def _arm_lift(body: _Body, arm: Limb, world: Mapping[Node | None, Array], forearm: Array) -> Array:
    """The least turn forwards that keeps a long arm off the floor all through a clip."""
    shoulder, elbow = (world[node][:, 3:, :3] for node in arm[:2])
    points = (body.surface(arm.lower) - body.at(arm.lower)) @ forearm + elbow - shoulder
    lifts = compose((0, 0, 0), [quat_from_euler(pitch=-angle) for angle in ARM_LIFTS])[:, :3, :3]
    floor = min(sole[:, 1].min() for sole in body.soles)
    return np.asarray(max(lifts, key=lambda lift: min((points @ lift + shoulder)[..., 1].min(), floor)))


def _lowest(body: _Body, side: int, turns: Mapping[Node, Array], ankles: Array) -> Array:
    """The height of a foot's lowest point, for each frame."""
    humanoid = body.humanoid
    foot, toe = humanoid.legs[side].end, humanoid.toes[side]
    sole, bend = body.soles[side] - body.at(foot), 0.0
    if toe:
        ball = body.at(toe) - body.at(foot)
        bend = ((sole - ball) * (sole[:, 2:] > ball[2])) @ (turns[toe] - turns[foot])
    return np.asarray((sole @ turns[foot] + bend)[..., 1].min(axis=1) + ankles[:, 1] - body.soles[side][:, 1].min())


def _solve_leg(body: _Body, leg: Limb, hips: Array, ankles: Array, hinges: Array) -> tuple[Array, Array, Array]:
    """The turns of its thigh and shin, and where its ankle gets to."""
    thigh, shin = np.linalg.norm(np.diff([body.at(node) for node in leg], axis=0), axis=1)
    way = normalized(ankles - hips)
    span = np.linalg.norm(ankles - hips, axis=1, keepdims=True)
    span = span.clip(abs(thigh - shin) + (1 - STRAIGHTEST) * shin, STRAIGHTEST * (thigh + shin))
    down = (thigh**2 - shin**2 + span**2) / (2 * span)
    knee = way * down + normalized(np.cross(way, hinges)) * np.sqrt(np.maximum(thigh**2 - down**2, 0))
    upper, lower = body.frames[leg]
    return upper.T @ _frame(knee, hinges), lower.T @ _frame(way * span - knee, hinges), hips + way * span


def _pose(
    body: _Body, turns: Mapping[Node, Array], places: Mapping[Node, Array], frames: int
) -> dict[Node | None, Array]:
    """The world matrices of its bones."""
    world: dict[Node | None, Array] = {None: np.tile(body.to_body, (frames, 1, 1))}
    for node in _top_down(body.humanoid):
        world[node] = matrix = node.matrix @ world[node.parent]
        if node in turns:
            matrix[:, :3, :3] = body.rest(node)[:3, :3] @ turns[node]
            matrix[:, 3, :3] = places.get(node, matrix[:, 3, :3])
    return world


def _world_matrices(clip: Clip, times: Array, body: _Body) -> dict[Node | None, Array]:
    poses = {
        node: np.tile((*node.position, *node.rotation, *node.scale), (len(times), 1))
        for node in _top_down(body.humanoid)
    }
    for channel in clip.channels:
        if channel.node in poses and channel.target in COLUMNS:
            poses[channel.node][:, COLUMNS[channel.target]] = channel.sample(times)
    world: dict[Node | None, Array] = {None: body.to_body}
    for node, pose in poses.items():
        world[node] = compose(pose[:, POSITION], pose[:, ROTATION], pose[:, SCALE]) @ world[node.parent]
    return world


def _top_down(humanoid: Humanoid) -> list[Node]:
    nodes = {node for bone in humanoid.bones for node in (bone, *bone.ancestors())}
    return sorted(nodes, key=lambda node: (len(list(node.ancestors())), node.id))


def _frame(along: Array, hinge: Array) -> Array:
    along = normalized(along)
    third = normalized(np.cross(along, hinge))
    return np.stack([along, np.cross(third, along), third], axis=-2)


def _unit_axes(matrices: Array) -> Array:
    """Without scale or shear, by Gram-Schmidt. A mirror stays one."""
    x, y, z = normalized(matrices[..., 0, :3]), matrices[..., 1, :3], matrices[..., 2, :3]
    y = normalized(y - x * (x * y).sum(axis=-1, keepdims=True))
    z = normalized(z - x * (x * z).sum(axis=-1, keepdims=True) - y * (y * z).sum(axis=-1, keepdims=True))
    return np.stack([x, y, z], axis=-2)
