"""Finds the parts of a humanoid in any rig: by common names where it has them, and otherwise by its shape."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fpsgl.animation.bone_names import SPELLINGS, split_name
from fpsgl.animation.skeleton import Skeleton
from fpsgl.scene import Node, Scene
from fpsgl.scene.transforms import normalized
from fpsgl.scene.values import Array

UP = np.array([0.0, 1.0, 0.0])
SIDES = "left", "right"
UPRIGHT = 0.75  # the least cosine between a humanoid's trunk and the vertical
SHORTEST_BONE = 0.03  # of its height, for the two long bones of a limb
MOST_BRANCHES = 24  # that are tried as legs


class Limb(NamedTuple):
    upper: Node
    lower: Node
    end: Node  # not under `lower`, in a rig that was made for IK


@dataclass(frozen=True, eq=False)
class Humanoid:
    """Pairs are (left, right). Places and directions are those of the model at rest."""

    hips: Node
    spine: tuple[Node, ...]  # up to the bone that carries the arms
    neck: tuple[Node, ...]  # from there to the head, which is the last
    legs: tuple[Limb, Limb]
    toes: tuple[Node | None, ...]
    arms: tuple[Limb, Limb]
    axes: Array  # its left, up and front, as rows
    points: Mapping[Node, Array]  # on its surface, by the node that carries them

    @property
    def parts(self) -> dict[str, Node]:
        parts = {"hips": self.hips, "spine": self.spine[0], "chest": self.spine[-1]}
        parts |= {"neck": self.neck[0], "head": self.neck[-1]} if self.neck else {}
        for side, leg, arm in zip(SIDES, self.legs, self.arms, strict=True):
            parts |= {f"{side}_{part}": node for part, node in zip(SPELLINGS, (*leg, *arm), strict=True)}
        return parts

    @property
    def bones(self) -> set[Node]:
        return {*self.parts.values(), *self.spine, *self.neck, *filter(None, self.toes)}

    @property
    def leg_length(self) -> float:
        return float(np.linalg.norm(np.diff([place(node) for node in self.legs[0]], axis=0), axis=1).sum())

    def surface(self, top: Node) -> Array:
        """The points that a bone and those under it carry."""
        return np.vstack([np.empty((0, 3)), *(self.points[node] for node in top.walk() if node in self.points)])


def place(node: Node) -> Array:
    return np.asarray(node.world_matrix[3, :3])


def find_humanoid(model: Scene) -> Humanoid | None:
    """None unless it stands upright, with two legs and two arms of two bones each."""
    points = _surface_points(model)
    if not points:
        return None
    height = float(np.ptp(np.vstack(list(points.values()))[:, 1]))
    named = _named_limbs(model)
    legs = named.get("legs") or _legs_by_shape(points, height)
    if legs is None or not (across := (place(legs[0].upper) - place(legs[1].upper)) * (1, 0, 1)).any():
        return None
    left = _squared(normalized(across))
    if "legs" not in named and _toe_reach(legs, points, np.cross(left, UP)) < 0:
        legs, left = (legs[1], legs[0]), -left
    arms = named.get("arms") or _arms_by_shape(points, legs, left, height)
    if arms is None:
        return None
    chest = _common_ancestor(arms[0].upper, arms[1].upper)
    hips = chest and _common_ancestor(legs[0].upper, legs[1].upper, chest)
    if chest is None or hips is None or chest is hips:
        return None
    trunk = normalized(np.sum([place(arm.upper) - place(leg.upper) for arm, leg in zip(arms, legs, strict=True)], 0))
    if trunk[1] < UPRIGHT or any(not np.linalg.det(limb.end.world_matrix) for limb in (*legs, *arms)):
        return None
    axes = np.array([left, UP, np.cross(left, UP)])
    toes = tuple(_toe(leg.end, points, axes[2]) for leg in legs)
    return Humanoid(hips, _chain(hips, chest), _neck(chest, arms, points), legs, toes, arms, axes, points)


def _surface_points(model: Scene) -> dict[Node, Array]:
    """A file of clips may have no mesh. Its joints then stand for its surface."""
    if not any(len(mesh.triangles) for node in model.nodes for mesh, _ in node.parts):
        return {node: place(node)[None] for node in model.nodes}
    skeleton = Skeleton(model, ())
    owned: dict[Node, list[Array]] = {}
    for owner, point in zip(skeleton.owners, skeleton.points(skeleton.rest[None])[0], strict=True):
        owned.setdefault(owner, []).append(point)
    return {owner: np.array(points) for owner, points in owned.items()}


def _named_limbs(model: Scene) -> dict[str, tuple[Limb, Limb]]:
    names: dict[tuple[str, str], list[Node]] = {}
    for node in sorted((node for root in model.roots for node in root.walk()), key=lambda node: bool(node.parts)):
        names.setdefault(split_name(node.name), []).append(node)

    def limb(side: str, parts: Sequence[str]) -> Limb | None:
        uppers, lowers, ends = (
            [node for word in SPELLINGS[part] for node in names.get((side, word), ())] for part in parts
        )
        for upper, lower in itertools.product(uppers[:MOST_BRANCHES], lowers[:MOST_BRANCHES]):
            if upper in lower.ancestors():
                attached = [end for end in ends if lower in end.ancestors()]
                loose = ends if parts[2] == "foot" else []
                tips = sorted(lower.children, key=lambda tip: (bool(tip.parts), -np.linalg.norm(tip.position)))
                if found := attached or loose or tips:
                    return Limb(upper, lower, found[0])
        return None

    found = {}
    for kind, parts in ("legs", list(SPELLINGS)[:3]), ("arms", list(SPELLINGS)[3:]):
        left, right = (limb(side, parts) for side in SIDES)
        if left and right:
            found[kind] = left, right
    return found


def _legs_by_shape(points: Mapping[Node, Array], height: float) -> tuple[Limb, Limb] | None:
    """The two lowest branches that mirror each other: a sword may hang as low as a foot."""
    lowest = sorted(points, key=lambda node: points[node][:, 1].min())[:MOST_BRANCHES]
    pairs = sorted(itertools.combinations(range(len(lowest)), 2), key=max)
    for first, second in ((_tip(lowest[i]), _tip(lowest[j])) for i, j in pairs):
        if (fork := _common_ancestor(first, second)) is not None:
            one, other = (_limb_in(_chain(fork, tip), height) for tip in (first, second))
            if one and other and _are_mirrored(one, other, height) and place(one.end)[1] < place(one.upper)[1]:
                return _with_loose_foot(one, points, height), _with_loose_foot(other, points, height)
    return None


def _tip(node: Node) -> Node:
    """A rigid part's origin says nothing of where its bone ends. An empty node beside it may."""
    ends = (each for each in node.parent.children if not each.parts) if node.parts and node.parent else ()
    return node if node.children else next(iter(ends), node)


def _with_loose_foot(leg: Limb, points: Mapping[Node, Array], height: float) -> Limb:
    """A rig that was made for IK ends its shin in nothing, and has a foot of its own at that place."""
    if not any(node in points for node in leg.end.walk()):
        for foot in (bone for node in points for bone in (node, node.parent) if bone and not bone.parts):
            if foot is not leg.lower and np.linalg.norm(place(foot) - place(leg.end)) < SHORTEST_BONE * height:
                return leg._replace(end=foot)
    return leg


def _arms_by_shape(
    points: Mapping[Node, Array], legs: Sequence[Limb], left: Array, height: float
) -> tuple[Limb, Limb] | None:
    """The pair of branches whose joints reach furthest to the sides."""
    in_legs = {node for leg in legs for node in leg.upper.walk()}
    tips = sorted((node for node in points if node not in in_legs), key=lambda node: -len(list(node.ancestors())))
    tips.sort(key=lambda node: round(float(place(node) @ left) / height, 2))
    best, longest = None, 0.0
    for first, second in itertools.product(tips[::-1][:MOST_BRANCHES], tips[:MOST_BRANCHES]):
        if (fork := _common_ancestor(first, second)) is not None:
            one, other = (_limb_in(_chain(fork, tip), height) for tip in (first, second))
            if one and other and _are_mirrored(one, other, height):
                span = float((place(one.end) - place(other.end)) @ left) + _shorter_bone(one) + _shorter_bone(other)
                best, longest = ((one, other), span) if span > longest else (best, longest)
    return best


def _limb_in(chain: Sequence[Node], height: float) -> Limb | None:
    """The two longest bones in a row, which passes over collar bones, fingers and toes."""
    limb = max(map(Limb, chain, chain[1:], chain[2:]), key=_shorter_bone, default=None)
    return limb if limb and _shorter_bone(limb) > SHORTEST_BONE * height else None


def _shorter_bone(limb: Limb) -> float:
    return float(np.linalg.norm(np.diff([place(node) for node in limb], axis=0), axis=1).min())


def _are_mirrored(one: Limb, other: Limb, height: float) -> bool:
    gaps = _shorter_bone(one) - _shorter_bone(other), place(one.upper)[1] - place(other.upper)[1]
    return bool(np.abs(gaps).max() < SHORTEST_BONE * height)


def _toe_reach(legs: Sequence[Limb], points: Mapping[Node, Array], front: Array) -> float:
    """How much further its feet reach to the front than to the back. glTF's own front settles a tie."""
    reach = SHORTEST_BONE * _shorter_bone(legs[0]) * front[2]
    for leg in legs:
        foot = np.vstack([place(leg.end), *(points[node] for node in leg.end.walk() if node in points)])
        reach += ((foot - place(leg.end)) @ front).max() + ((foot - place(leg.end)) @ front).min()
    return float(reach)


def _toe(foot: Node, points: Mapping[Node, Array], front: Array) -> Node | None:
    toes = (node for node in foot.children if node in points and not node.parts)
    return max(toes, key=lambda node: place(node) @ front, default=None)


def _neck(chest: Node, arms: Sequence[Limb], points: Mapping[Node, Array]) -> tuple[Node, ...]:
    in_arms = {node for arm in arms for node in (*arm.upper.walk(), *arm.upper.ancestors())}
    others = [node for node in chest.walk() if node not in in_arms]
    if head := next((node for node in others if split_name(node.name) == ("", "head")), None):
        return _chain(chest, head)
    top = max((node for node in others if node in points), key=lambda node: points[node][:, 1].max(), default=None)
    chain = _chain(chest, top) if top else ()
    bones = [node for node in chain if node in points and not node.parts]  # hair and hats are above the head
    head = max(bones, key=lambda node: np.ptp(points[node], axis=0).prod(), default=None)
    return _chain(chest, head) if head else tuple(node for node in chain if not node.parts)


def _squared(direction: Array) -> Array:
    """A body that is posed with a twist still faces along its model's axis."""
    return np.asarray(np.round(direction) if np.abs(direction).max() > np.cos(np.radians(29)) else direction)


def _common_ancestor(first: Node, *others: Node) -> Node | None:
    lineages = [{node, *node.ancestors()} for node in others]
    return next((node for node in (first, *first.ancestors()) if all(node in each for each in lineages)), None)


def _chain(top: Node, bottom: Node) -> tuple[Node, ...]:
    """From just under `top` down to `bottom`."""
    return tuple(itertools.takewhile(lambda node: node is not top, (bottom, *bottom.ancestors())))[::-1]
