"""Triangle soups, [n, 3, 3], for building situations. Things rise towards +x unless they say otherwise."""

import itertools

import numpy as np


def fan(*corners):
    return np.array([(corners[0], b, c) for b, c in itertools.pairwise(corners[1:])], float)


def ground(y=0.0, reach=80.0):
    return fan((-reach, y, -reach), (-reach, y, reach), (reach, y, reach), (reach, y, -reach))


def ribbon(profile, z=(-30, 30)):
    """An (x, y) polyline drawn out along z."""
    near, far = z
    return np.concatenate([fan((*a, near), (*a, far), (*b, far), (*b, near)) for a, b in itertools.pairwise(profile)])


def fence(plan, y=(0, 4)):
    """An (x, z) polyline drawn out upwards."""
    return ribbon(plan, y)[..., [0, 2, 1]]


def block(x, y, z):
    """A closed box, from a (low, high) pair for each axis."""
    outline = [(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])]
    caps = [fan(*[(*corner, end) for corner in outline]) for end in z]
    return np.concatenate([ribbon([*outline, outline[0]], z), *caps])


def hill(degrees, run=40.0):
    rise = run * np.tan(np.radians(degrees))
    return ribbon([(0, 0), (run, rise), (run + 40, rise)])


def flight(riser, tread, count, z=(-30, 30)):
    profile = [(i * tread, (i + up) * riser) for i in range(count) for up in (0, 1)]
    return ribbon([*profile, (60, count * riser)], z)


def landscape(heights, spacing):
    """A grid centred on the origin."""
    x, z = (np.indices(heights.shape).T - (np.array(heights.shape) - 1) / 2).T * spacing
    points = np.stack([x, heights, z], axis=-1)
    first = np.stack([points[:-1, :-1], points[:-1, 1:], points[1:, :-1]], axis=2)
    second = np.stack([points[1:, 1:], points[1:, :-1], points[:-1, 1:]], axis=2)
    return np.concatenate([first, second]).reshape(-1, 3, 3)


def about_y(degrees):
    """As a quaternion."""
    return (0, np.sin(np.radians(degrees) / 2), 0, np.cos(np.radians(degrees) / 2))


def matrix(quaternion):
    *axis, w = np.asarray(quaternion, float) / np.linalg.norm(quaternion)
    skew = np.cross(np.eye(3), axis)
    return np.eye(3) + 2 * w * skew + 2 * skew @ skew


def cube(half):
    return block(*[(-side, side) for side in np.broadcast_to(half, 3)])


def rubble(rng, count, reach, top=2.0):
    """Closed boxes, [count, 12, 3, 3]: planks, poles, slabs and lumps, half of them upright."""
    boxes = []
    for _ in range(count):
        turn = rng.normal(size=4) if rng.random() < 0.5 else about_y(rng.uniform(0, 360))
        centre = rng.uniform((-reach, 0, -reach), (reach, top * rng.random(), reach))
        boxes.append(cube(np.exp(rng.uniform(np.log(0.01), np.log(1.2), 3))) @ matrix(turn).T + centre)
    return np.array(boxes)


def mesh(*soups):
    """Vertices and triangles, rounded to float32 as the core keeps them."""
    vertices = np.concatenate([np.reshape(soup, (-1, 3)) for soup in soups]).astype(np.float32)
    return vertices, np.arange(len(vertices)).reshape(-1, 3)
