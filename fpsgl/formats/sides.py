"""Faces written twice, back to back, with a look for each side. Drawn from both sides, the two would z-fight."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np

from fpsgl.scene import Material, Mesh, Node, Scene, transforms
from fpsgl.scene.values import Array

NORMAL_STEPS = 64  # normals that round to the same fractions of this count as parallel
# Any large odd numbers serve for hashing. Products wrap round.
POINT_FACTORS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
EDGE_FACTOR = np.uint64(0xD6E8FEB86659FD93)


def backed_faces(positions: Array, corners: Array, sizes: Array, normals: Array, looks: Array) -> Array:
    """Which faces have another of a different look on their back. `corners` lists the faces' points, in order.

    Where two faces run along an edge in opposite ways, and have opposite normals, they lie on the same side of it.
    One edge may go unmatched, since the two sides of a quad may be cut along different diagonals.
    """
    faces, ends = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes)
    starts = _hash((positions + 0.0).astype(float, copy=False).view(np.uint64))[corners]  # -0.0 + 0.0 is 0.0
    following = np.roll(starts, -1)
    following[ends - 1] = starts[ends - sizes]
    steps = np.rint(transforms.normalized(normals) * NORMAL_STEPS).astype(np.int64)
    fronts = starts * EDGE_FACTOR + following + _hash(steps.view(np.uint64))[faces]
    backs = following * EDGE_FACTOR + starts + _hash((-steps).view(np.uint64))[faces]
    edges = np.flatnonzero(_may_be_in(backs, fronts) & steps.any(axis=1)[faces])
    edges = edges[np.argsort(fronts[edges])]
    partners = edges[fronts[edges].searchsorted(backs[edges]).clip(max=len(edges) - 1)]
    matched = (fronts[partners] == backs[edges]) & (looks[faces[partners]] != looks[faces[edges]])
    return np.asarray(np.bincount(faces[edges[matched]], minlength=len(sizes)) >= np.maximum(sizes - 1, 2))


def cull_backed_parts(scene: Scene) -> None:
    """Makes parts one-sided where each of their triangles is backed by another part's.

    Only parts with the same bounds, place and number of triangles are compared, so other scenes pay little.
    """
    alike: dict[int, list[tuple[Node, int]]] = defaultdict(list)
    for node in scene.nodes:
        for number, (mesh, material) in enumerate(node.parts):
            if material.double_sided and node.instances is None and len(mesh.triangles):
                alike[len(mesh.triangles)].append((node, number))
    groups = [group for group in alike.values() if len({node.parts[number].material for node, number in group}) > 1]
    if not groups:
        return
    one_sided, are_twins = cache(single_sided), cache(_are_twins)
    for group in groups:
        places = defaultdict(list)
        for node, number in group:
            place = node.parent, node.position, node.rotation, node.scale, node.parts[number].mesh.bounds.tobytes()
            places[place].append((node, number))
        for pair in places.values():
            if len(pair) == 2 and are_twins(*(node.parts[number].mesh for node, number in pair)):
                for node, number in pair:
                    parts = list(node.parts)
                    parts[number] = parts[number]._replace(material=one_sided(parts[number].material))
                    node.parts = parts


def single_sided(material: Material) -> Material:
    return replace(material, double_sided=False)


def _are_twins(front: Mesh, back: Mesh) -> bool:
    corners = np.concatenate([mesh.vertices[mesh.triangles] for mesh in (front, back)], dtype=float)
    normals, count = transforms.face_normals(corners), len(corners)
    sizes, looks = np.full(count, 3), np.arange(count) < len(front.triangles)
    backed = backed_faces(corners.reshape(-1, 3), np.arange(3 * count), sizes, normals, looks)
    return bool((backed | ~normals.any(axis=1)).all())


def _hash(rows: Array) -> Array:
    hashes = np.zeros(len(rows), np.uint64)
    for column, factor in zip(rows.T, POINT_FACTORS, strict=True):
        hashes ^= column
        hashes = (hashes ^ hashes >> 32) * factor
    return hashes ^ hashes >> 32


def _may_be_in(hashes: Array, others: Array) -> Array:
    """A Bloom filter, which spares sorting most of them."""
    bits = len(others).bit_length() + 3
    table = np.zeros(1 << bits, bool)
    table[others >> 64 - bits] = True
    return np.asarray(table[hashes >> 64 - bits])
