"""The painter's algorithm for blended things: their triangles from back to front, across meshes and instances."""

import numpy as np

from fpsgl.render.render_scene import MATRIX, RenderScene
from fpsgl.scene.transforms import face_normals, normalized
from fpsgl.scene.values import Array

# Items are sorted by triangle, the largest on screen first, until either limit is met. The rest go by their centres.
SORTED_ITEMS, SORTED_TRIANGLES = 256, 50_000
SWARM = 32  # so many copies of something convex, such as particles, go by their centres and share a draw call
SPARE_DRAW_CALLS = 128  # for items whose triangles interleave
PAIRED_TRIANGLES = 96  # so many, the largest on screen, are compared in pairs: their centres tell too little
CENTRE_TESTS = 400_000  # how often in a frame one of them is compared with the centre of a smaller one
MUCH_LARGER = 4.0  # on screen, than all of those: only then is that worth doing
LONGEST_CHAIN = 16  # of triangles moved in front of one another; it also ends cycles
CLEARANCE = 0.03  # of a depth, for small triangles that overlap a large one though their centres do not
COPLANAR = 1e-5  # of the distance from the eye


def back_to_front(scene: RenderScene, items: Array, eye: Array) -> tuple[Array, Array]:
    """Items to draw, some of them several times, and a range of indices for each. It refills their index buffers."""
    batches, batch_of, ranges = scene.items.batches, scene.items.batch_of, scene.items.ranges
    distances = np.linalg.norm(scene.centres[items] - eye, axis=1)
    chosen = _worth_sorting(scene, items, distances)
    if not chosen.any():
        items = items[np.argsort(-distances, kind="stable")]
        return items, ranges[items]

    whole, split = items[~chosen], items[chosen]
    corners = np.concatenate([_corners(scene, item, eye) for item in split.tolist()])
    counts = ranges[split, 1] // 3
    owners = np.arange(len(split)).repeat(counts)
    depths = _depths(corners)
    order = _grouped(np.argsort(-depths, kind="stable"), owners, len(split))
    owners, triangles = owners[order], order - (counts.cumsum() - counts)[owners[order]]

    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    lengths, runs = np.diff(starts, append=len(owners)), split[owners[starts]]
    run_ranges, numbers = np.column_stack([np.zeros_like(lengths), 3 * lengths]), batch_of[split][owners]
    for number in set(batch_of[split].tolist()):
        own = batch_of[runs] == number
        first = batches[number].load_sorted(triangles[numbers == number])
        run_ranges[own, 0] = first + 3 * (lengths[own].cumsum() - lengths[own])
    run_depths = np.minimum.accumulate(np.add.reduceat(depths[order], starts) / lengths)
    merged = np.argsort(-np.append(run_depths, distances[~chosen]), kind="stable")
    return np.append(runs, whole)[merged], np.vstack([run_ranges, ranges[whole]])[merged]


def _worth_sorting(scene: RenderScene, items: Array, distances: Array) -> Array:
    batch_of, chosen = scene.items.batch_of[items], scene.has_faces[items]
    for number in np.flatnonzero(np.bincount(batch_of) >= SWARM):
        if (mesh := scene.items.batches[number].mesh).is_convex or len(mesh.simple_triangles) in (1, 2):
            chosen &= batch_of != number
    sizes = np.linalg.norm(scene.halves[items], axis=1) / (distances + 1e-30)
    largest = np.flatnonzero(chosen)[np.argsort(-sizes[chosen], kind="stable")]
    counts = scene.items.ranges[items[largest], 1] // 3
    chosen[largest[SORTED_ITEMS:]] = chosen[largest[counts.cumsum() - counts >= SORTED_TRIANGLES]] = False
    return np.asarray(chosen)


def _corners(scene: RenderScene, item: int, eye: Array) -> Array:
    """[N, 3, 3], from the eye."""
    batch = scene.items.batches[scene.items.batch_of[item]]
    matrix = scene.instance_data[item, MATRIX].reshape(3, 4).astype(float)
    posed = batch.posed_vertices()
    # Long products go through einsum: BLAS would leave its threads spinning on the rasteriser's cores.
    vertices = np.einsum("ij,in->jn", matrix[:, :3], np.ascontiguousarray(posed.T, float))
    return np.asarray((vertices.T + (matrix[:, 3] - eye)).take(batch.key.mesh.indices, axis=0))


def _depths(corners: Array) -> Array:
    """Distances to the triangles' centres, moved where that would put a large one on the wrong side of another."""
    a, b, c = corners.transpose(1, 0, 2)
    centres, normals = (a + b + c) / 3, face_normals(corners)
    depths = np.sqrt(np.einsum("ni,ni->n", centres, centres))
    solid_angles = np.abs(np.einsum("ni,ni->n", normals, centres)) / (depths**3 + 1e-30)
    count = min(PAIRED_TRIANGLES, len(depths))
    large, small = np.split(np.argpartition(-solid_angles, count - 1), [count])
    largest = large[np.argsort(-solid_angles[large])[: CENTRE_TESTS // len(depths) + 1]]
    largest = largest[solid_angles[largest] > MUCH_LARGER * solid_angles[small].max(initial=0)]
    if len(largest) and len(small):
        least, most = _depth_limits(corners[largest], centres[small], depths[small])
        depths[largest] = np.minimum(np.maximum(depths[largest], least), most)
    large = np.sort(large)
    covers, own = _covers(corners[large], normalized(normals[large])), depths[large]
    for _ in range(LONGEST_CHAIN):
        limits = np.where(covers, own * (1 - COPLANAR), np.inf).min(axis=1)
        if (own <= limits).all():
            break
        own = np.minimum(own, limits)
    depths[large] = own
    return np.asarray(depths)


def _depth_limits(corners: Array, points: Array, depths: Array) -> tuple[Array, Array]:
    """For each triangle, a depth behind all the points that cover it, and one before all that it covers."""
    edges = np.cross(corners, np.roll(corners, -1, axis=1)).transpose(1, 0, 2)
    volumes = np.einsum("ni,ni->n", edges[0], corners[:, 2])
    # A point as a sum of the corners: no weight is negative in line with the triangle, and they total 1 on it.
    u, v, w = np.einsum("eti,in->etn", edges / np.where(volumes == 0, np.inf, volumes)[:, None], points.T.copy())
    in_line, total = (u > 0) & (v > 0) & (w > 0), u + v + w
    least = np.where(in_line & (total < 1 - COPLANAR), depths, 0).max(axis=1)
    most = np.where(in_line & (total > 1 + COPLANAR), depths, np.inf).min(axis=1)
    return least * (1 + CLEARANCE), most * (1 - CLEARANCE)


def _covers(corners: Array, normals: Array) -> Array:
    """[i, j]: whether i hides some of j, by the tests of Newell's algorithm. In one plane, the later is on top."""
    count, points = len(corners), corners.transpose(1, 0, 2)
    offsets = np.einsum("ni,ni->n", normals, corners[:, 0])
    sides, directions = np.sign(offsets), normalized(points).transpose(0, 2, 1)
    # [corner of j, i, j]: how far it is beyond i's plane, over its distance.
    beyond = (normals @ points.transpose(0, 2, 1) - offsets[:, None]) * sides[:, None]
    beyond /= np.linalg.norm(points, axis=2)[:, None] + 1e-30
    in_front = (beyond.min(axis=0) >= -COPLANAR) | (beyond.max(axis=0) <= COPLANAR).T
    # On screen they are apart if a plane through the eye and an edge of one has all of the other outside it.
    edges = normalized(np.cross(points, np.roll(points, -1, axis=0))) * sides[:, None]
    inside = (edges.reshape(-1, 3) @ directions).max(axis=0).reshape(3, count, count).min(axis=0) > COPLANAR
    return np.asarray(inside & inside.T & in_front & (~in_front.T | np.tri(count, k=-1, dtype=bool)))


def _grouped(order: Array, owners: Array, items: int) -> Array:
    """If items take turns too often, cuts the order into slabs, and keeps each item's triangles together in each."""
    places, owners, slabs = np.arange(len(order)), owners[order], SPARE_DRAW_CALLS
    if np.count_nonzero(np.diff(owners)) < items + SPARE_DRAW_CALLS:
        return order
    while True:
        groups = places * slabs // len(order) * items + owners
        if np.count_nonzero(sizes := np.bincount(groups)) <= items + SPARE_DRAW_CALLS:
            return np.asarray(order[np.lexsort((groups, np.bincount(groups, places)[groups] / sizes[groups]))])
        slabs //= 2
