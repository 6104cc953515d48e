import numpy as np
import pytest

import fpsgl
from tests.core import brute_force
from tests.core.geometry import block, fence, ground, landscape, matrix, mesh


def scatter(rng, offset=0.0):
    """Triangles of all sizes, upright, level, sliver and collapsed ones too; in a world, and as an array."""
    soup = rng.uniform(-4, 4, (150, 1, 3)) + rng.normal(size=(150, 3, 3)) * rng.choice([0.02, 0.3, 1], (150, 1, 1))
    soup[:15, 1, [0, 2]] = soup[:15, 0, [0, 2]]
    soup[15:30, :, 1] = soup[15:30, :1, 1]
    soup[30:40, 2] = (soup[30:40, 0] + soup[30:40, 1]) / 2
    soup[40:45, 1:] = soup[40:45, :1]
    vertices, triangles = mesh(soup + offset)
    world, moving = fpsgl.World(), rng.random() < 0.4
    collider = world.add_mesh(vertices, triangles, kinematic=moving)
    soup = vertices[triangles].astype(float)
    if moving:
        turn, centre = rng.normal(size=4), np.full(3, offset)
        collider.teleport(centre - matrix(turn) @ centre, turn)
        soup = (soup - centre) @ matrix(turn).T + centre
    return world, soup


@pytest.mark.parametrize("seed", range(8))
def test_sweeps_and_fits_agree_with_brute_force(seed):
    rng, offset = np.random.default_rng(seed), 9000.0 * (seed % 2)
    world, soup = scatter(rng, offset)
    hits = 0
    for _ in range(40):
        foot, radius = rng.uniform(-4, 4, 3) + offset, rng.uniform(0.02, 0.5)
        height = 2 * radius + rng.choice([0, 1.2])
        motion = rng.normal(size=3) * rng.choice([0.5, 4]) * (rng.random(3) < 0.8)
        hit = world.sweep_capsule(foot, radius, height, motion)
        depth = brute_force.capsule_depths(foot, radius, height, soup)[0]
        assert world.capsule_fits(foot, radius, height) == (depth <= 0.001)
        if depth > 0:
            assert depth <= 0.001 or hit.distance == 0
            continue
        fraction = brute_force.first_touch(foot, radius, height, motion, soup)
        assert (hit is None) == (fraction is None)
        if hit:
            hits += 1
            assert hit.distance == pytest.approx(fraction * np.linalg.norm(motion), abs=1e-7)
            point, touching = np.array(hit.point), foot + fraction * motion
            assert brute_force.gap_to_triangles(point, np.zeros(3), soup[hit.triangle]) < 1e-8
            on_axis = point + radius * np.array(hit.normal) - touching
            assert np.hypot(on_axis[0], on_axis[2]) < 1e-6 and radius - 1e-6 < on_axis[1] < height - radius + 1e-6
    assert hits > 3


@pytest.mark.parametrize("seed", range(6))
def test_rays_agree_with_brute_force_singly_and_in_batches(seed):
    rng = np.random.default_rng(seed)
    world, soup = scatter(rng)
    origins, directions = rng.uniform(-4, 4, (600, 3)), rng.normal(size=(600, 3))
    directions[:100] = np.eye(3)[rng.integers(3, size=100)]
    units = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    along = brute_force.line_meets_face(origins[:, None], units[:, None], soup)
    expected = np.where((along >= 0) & (along <= 6), along, np.inf)
    batch = world.raycast_batch(origins, directions, 6, threads=2)
    found = np.isfinite(batch.distance)
    assert found.sum() > 50 and batch.distance == pytest.approx(expected.min(axis=1), abs=1e-9)
    assert (batch.triangle[found] == expected.argmin(axis=1)[found]).all() and (batch.collider[~found] == -1).all()
    assert (brute_force.dot(batch.normal, units)[found] < 0).all()
    for row in range(0, 600, 5):
        hit = world.raycast(origins[row], directions[row], 6)
        assert (hit.point, hit.collider.id) == (tuple(batch.point[row]), batch.collider[row]) if hit else not found[row]


@pytest.mark.parametrize("seed", range(4))
def test_a_batch_meets_what_single_rays_meet_among_shapes_of_every_kind(seed):
    rng, world, centre = np.random.default_rng(seed), fpsgl.World(), np.array([3e6, 0, 0]) * (seed % 2)
    shared = fpsgl.TriangleMesh(*mesh(rng.normal(size=(30, 3, 3))))
    for i, place in enumerate(centre + rng.uniform(-8, 8, (12, 6, 3))):
        world.add_mesh(*mesh(rng.normal(size=(1 + 3 * i, 3, 3)) + place[0]), layer=1 + i % 2)
        world.add_instance(shared, place[1], rng.normal(size=4), (1, 1, 0.01, 3)[i % 4], kinematic=i % 4 == 0)
        world.add_box((1, 2, 1), place[2], rotation=rng.normal(size=4))
        world.add_sphere(0.7, place[3]).enabled = i > 2
        world.add_trigger((3, 3, 3), place[4])
        fpsgl.Character(world, place[5])
    origins, directions = centre + rng.uniform(-9, 9, (700, 3)), rng.normal(size=(700, 3))
    for scope in ({}, {"mask": 1, "ignore": world.colliders[::5]}):
        batch = world.raycast_batch(origins, directions, 12, threads=2, **scope)
        hits = [world.raycast(*ray, 12, **scope) for ray in zip(origins, directions, strict=True)]
        assert batch.collider.tolist() == [hit.collider.id if hit else -1 for hit in hits]
        assert batch.distance.tolist() == [hit.distance if hit else np.inf for hit in hits]
        assert 100 < np.isfinite(batch.distance).sum() < 600


def test_a_batch_in_an_empty_world_meets_nothing():
    assert np.isinf(fpsgl.World().raycast_batch(np.zeros((99, 3)), (0, 1, 0)).distance).all()


@pytest.mark.parametrize("count", [5, 900])
@pytest.mark.parametrize(
    ("origin", "direction", "cause"),
    [(np.nan, 1, "origins.*row 4"), (0, np.inf, "directions.*row 4"), (0, 0, "zero, but row 4")],
)
def test_one_bad_ray_in_a_batch_is_named(yard, count, origin, direction, cause):
    origins, directions = np.zeros((count, 3)), np.ones((count, 3))
    origins[4], directions[4] = origin, direction
    with pytest.raises(ValueError, match=cause):
        yard.raycast_batch(origins, directions, threads=2)


def test_rays_may_be_columns_of_a_table_or_of_any_kind_of_number(yard):
    table = np.zeros(40, [("tag", "u1"), ("origin", "f8", 3), ("direction", ">i2", 3)])
    table["origin"][:, 1], table["direction"] = np.arange(1, 41), (0, -2, 0)
    assert yard.raycast_batch(table["origin"][::-1], table["direction"]).distance.tolist() == list(range(40, 0, -1))


@pytest.mark.parametrize(("spacing", "shift"), [(0.37, 0), (0.01, 0), (0.37, 5000), (300, 0)])
def test_no_ray_slips_through_a_seam(spacing, shift):
    rng = np.random.default_rng(0)
    vertices, triangles = mesh(landscape(rng.uniform(0, spacing / 4, (30, 30)), spacing) + shift)
    world = fpsgl.World()
    world.add_mesh(vertices, triangles)
    corners = vertices[triangles].astype(float)
    targets = np.concatenate([corners[:, 0], (corners[:, 0] + corners[:, 1]) / 2])
    targets = targets[np.abs(targets - shift).max(axis=1) < 13 * spacing]
    for eye in np.array([(0.8, 24, 0.3), (0, 54, 0), (900, 3000, 0)]) * spacing + shift:
        assert np.isfinite(world.raycast_batch(eye, targets - eye).distance).all()
    assert np.isfinite(world.raycast_batch(targets + np.array([0, spacing, 0]), (0, -1, 0)).distance).all()


@pytest.fixture
def yard():
    world = fpsgl.World()
    world.add_mesh(*mesh(ground()), name="floor")
    world.add_mesh(*mesh(fence([(2, -5), (2, 5)])), layer=2, name="glass")
    world.add_mesh(*mesh(block((4, 5), (0, 3), (-5, 5))), name="wall")
    return world


def test_masks_and_ignore_skip_things(yard):
    _, glass, wall = yard.colliders
    ray = (0, 1, 0), (1, 0, 0), 50
    assert yard.raycast(*ray).collider is glass
    assert yard.raycast(*ray, mask=1).collider is wall and yard.raycast(*ray, ignore=glass).collider is wall
    assert yard.raycast(*ray, ignore=[glass, wall]) is None
    glass.layer = 0
    assert yard.sweep_sphere((0, 1, 0), 0.5, (9, 0, 0)).distance == pytest.approx(3.5)


def test_a_capsule_resting_on_the_floor_fits_and_slides(yard):
    assert yard.capsule_fits((0, 0, 0), 0.3, 1.8)
    assert yard.sweep_capsule((0, 0, 0), 0.3, 1.8, (5, 0, 0)).collider.name == "glass"
    assert yard.sweep_capsule((0, 0, 0), 0.3, 1.8, (0, -1, 0)).distance == 0


def test_a_ray_hits_a_character_unless_it_starts_inside(yard):
    body = fpsgl.Character(yard, (1, 0, 0))
    hit = yard.raycast((0, 1, 0), (1, 0, 0))
    assert hit.collider is body and hit.distance == pytest.approx(0.7) and hit.normal == pytest.approx((-1, 0, 0))
    assert yard.raycast((1, 9, 0), (0, -1, 0)).point == pytest.approx((1, 1.8, 0))
    assert yard.raycast((0.9, 1, 0), (1, 0, 0)).collider.name == "glass"


def test_a_trigger_stops_no_query(yard):
    yard.add_trigger((1, 3, 3), (1, 1, 0))
    assert yard.raycast((0, 1, 0), (1, 0, 0)).collider.name == "glass" and yard.capsule_fits((1, 0, 0), 0.3, 1.8)


def test_thousands_of_meshes_come_and_go():
    rng, world = np.random.default_rng(0), fpsgl.World()
    tiles = {x: world.add_mesh(*mesh(ground(reach=0.4) + np.array([x, 0, 0]))) for x in range(2000)}
    for x in rng.permutation(2000)[:1200]:
        world.remove(tiles.pop(x))
    hits = world.raycast_batch([(x, 1, 0.1) for x in range(2000)], (0, -1, 0))
    assert hits.collider.tolist() == [tiles[x].id if x in tiles else -1 for x in range(2000)]
