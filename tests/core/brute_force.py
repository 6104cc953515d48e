"""Geometry by other methods than the core's, with no tree. Arguments broadcast over their leading axes."""

import numpy as np

TINY = 1e-300


def dot(a, b):
    return (a * b).sum(axis=-1)


def gap_between_segments(p, u, q, v):
    """From p + s u to q + t v: the unconstrained s, then each parameter clamped against the other."""
    w = p - q
    uu, uv, vv, uw, vw = dot(u, u), dot(u, v), dot(v, v), dot(u, w), dot(v, w)
    across = np.cross(u, v)
    s = np.clip((uv * vw - vv * uw) / np.maximum(dot(across, across), 1e-200), 0, 1)
    t = np.clip((uv * s + vw) / np.maximum(vv, TINY), 0, 1)
    s = np.clip((uv * t - uw) / np.maximum(uu, TINY), 0, 1)
    return np.linalg.norm(w + s[..., None] * u - t[..., None] * v, axis=-1)


def line_meets_face(origin, direction, triangles):
    """The multiple of `direction` at which it does, by Cramer's rule; NaN if it does not."""
    a = triangles[..., 0, :]
    ab, ac, offset = triangles[..., 1, :] - a, triangles[..., 2, :] - a, origin - a
    normal = np.cross(ab, ac)
    volume = -dot(direction, normal)
    with np.errstate(divide="ignore", invalid="ignore"):
        lever = np.cross(offset, direction)
        u, v, t = dot(ac, lever) / volume, -dot(ab, lever) / volume, dot(offset, normal) / volume
        return np.where((u >= 0) & (v >= 0) & (u + v <= 1), t, np.nan)


def segment_crosses(start, span, triangles):
    t = line_meets_face(start, span, triangles)
    return (t >= 0) & (t <= 1)


def gap_to_triangles(start, span, triangles):
    """The least distance from a segment to each triangle."""
    edges = np.roll(triangles, -1, axis=-2) - triangles
    gap = gap_between_segments(start[..., None, :], span[..., None, :], triangles, edges).min(axis=-1)
    normal = np.cross(edges[..., 0, :], edges[..., 1, :])
    normal = normal / np.maximum(np.linalg.norm(normal, axis=-1, keepdims=True), TINY)
    for end in (start, start + span):
        gap = np.fmin(gap, np.abs(line_meets_face(end, normal, triangles)))
    return np.where(segment_crosses(start, span, triangles), 0, gap)


def near_pairs(low, high, triangles, reach):
    """The rows of the boxes, and of the triangles, whose bounds come within `reach` of each other."""
    lows, highs = triangles.min(axis=1), triangles.max(axis=1)
    nearby = np.flatnonzero(((lows <= high.max(axis=0) + reach) & (highs >= low.min(axis=0) - reach)).all(axis=1))
    if len(low) > 8 and len(low) * len(nearby) > 20_000:
        half, triangles = len(low) // 2, triangles[nearby]
        first, second = (near_pairs(low[part], high[part], triangles, reach) for part in (np.s_[:half], np.s_[half:]))
        return np.concatenate([first[0], second[0] + half]), nearby[np.concatenate([first[1], second[1]])]
    apart = np.maximum(np.maximum(lows[nearby] - high[:, None], low[:, None] - highs[nearby]), 0)
    boxes, chosen = np.nonzero(dot(apart, apart) <= reach**2)
    return boxes, nearby[chosen]


def capsule_depths(feet, radius, height, triangles):
    """How far each upright capsule is inside the triangles."""
    starts, axis = np.reshape(feet, (-1, 3)) + np.array([0, radius, 0]), np.array([0, height - 2 * radius, 0])
    capsules, near = near_pairs(starts, starts + axis, triangles, radius)
    depths = np.zeros(len(starts))
    np.maximum.at(depths, capsules, radius - gap_to_triangles(starts[capsules], axis, triangles[near]))
    return depths


def crossings(starts, ends, triangles):
    """Whether each segment passes through a triangle."""
    segments, near = near_pairs(np.minimum(starts, ends), np.maximum(starts, ends), triangles, 1e-6)
    crossed = segment_crosses(starts[segments], (ends - starts)[segments], triangles[near])
    return np.bincount(segments[crossed], minlength=len(starts)) > 0


def first_touch(foot, radius, height, motion, triangles):
    """The fraction of `motion` at which a capsule that starts clear first touches, or None.

    Each triangle's gap is convex in time: ternary search finds its least, and bisection the touch before that."""
    start, axis = foot + np.array([0, radius, 0]), np.array([0, height - 2 * radius, 0])
    corners = np.array([start, start + axis, start + motion, start + axis + motion])
    _, near = near_pairs(corners.min(axis=0)[None], corners.max(axis=0)[None], triangles, radius)

    def gaps(times):
        return gap_to_triangles(start + times[..., None] * motion, axis, triangles[near]) - radius

    early, late = np.zeros(len(near)), np.ones(len(near))
    for _ in range(30):
        probes = np.array([early + 0.45 * (late - early), early + 0.55 * (late - early)])
        falling = np.greater(*gaps(probes))
        early, late = np.where(falling, probes[0], early), np.where(falling, late, probes[1])
    touched = gaps(late) < 0
    near, late = near[touched], late[touched]
    if not len(near):
        return None
    early = np.zeros(len(near))
    for _ in range(32):
        middle = (early + late) / 2
        inside = gaps(middle) < 0
        early, late = np.where(inside, early, middle), np.where(inside, middle, late)
    return late.min()
