"""Faces of any number of corners, cut into triangles that keep their winding."""

import numpy as np

from fpsgl.scene.values import Array


def triangulate(positions: Array, corners: Array, sizes: Array) -> tuple[Array, Array]:
    """Triangles as rows of three indices into `corners`, and the face that each came from."""
    starts = np.cumsum(sizes) - sizes
    triangles, faces = [np.empty((0, 3), np.int64)], [np.empty(0, np.int64)]
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        if size < 3:
            continue
        chosen = np.flatnonzero(sizes == size)
        fan = np.array([(0, corner, corner + 1) for corner in range(1, size - 1)])
        local = np.broadcast_to(fan, (len(chosen), *fan.shape))
        if size > 3:
            outlines = positions[corners[starts[chosen, None] + np.arange(size)]]
            outlines -= outlines[:, :1].copy()
            areas = np.cross(outlines[:, 1:-1], outlines[:, 2:])
            normals = areas.sum(axis=1)
            folded = (np.einsum("fti,fi->ft", areas, normals) < 0).any(axis=1)  # a fan would overlap itself
            if size == 4:
                local = (local + folded[:, None, None]) % 4  # the other diagonal
            else:
                for face in np.flatnonzero(folded):
                    ears = _clip_ears(outlines[face], normals[face])
                    triangles.append(starts[chosen[face]] + ears)
                    faces.append(np.full(len(ears), chosen[face]))
                chosen, local = chosen[~folded], local[~folded]
        triangles.append((starts[chosen, None, None] + local).reshape(-1, 3))
        faces.append(np.repeat(chosen, size - 2))
    return np.concatenate(triangles), np.concatenate(faces)


def _clip_ears(outline: Array, normal: Array) -> Array:
    from mapbox_earcut import triangulate_float64

    axis = int(np.abs(normal).argmax())
    flat = np.ascontiguousarray(outline[:, [(axis + 1) % 3, (axis + 2) % 3]])
    ears = triangulate_float64(flat, np.array([len(flat)], np.uint32)).astype(np.int64).reshape(-1, 3)
    # Earcut picks its own winding. Sorted corners go the way that the outline does.
    return np.sort(ears, axis=1)
