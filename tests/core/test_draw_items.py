import pickle

import numpy as np
import pytest

from fpsgl import Scene, _core
from fpsgl.scene.transforms import compose, normalized, transform

CUBE = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
ORIGIN = 0, 0, 0


def scattered(seed, count):
    """Cubes in three batches, some mirrored. Returns the table and their corners."""
    dice, table = np.random.default_rng(seed), _core.ItemTable(count)
    turns = normalized(dice.normal(size=(count, 4)))
    world, items = compose(dice.uniform(-20, 20, (count, 3)), turns, dice.uniform(-2, 2, (count, 3))), table.items
    items["row"], items["batch"], items["range"] = range(count), np.sort(dice.integers(3, size=count)), (0, 36)
    items["bounds"], items["stretch"], items["visible"], items["opacity"] = CUBE[[0, -1]], 1, True, 1
    table.place(world, np.ones(count, np.int64), 0)
    assert np.array_equal(items["mirrored"], np.linalg.det(world) < 0)
    return table, transform(CUBE, world)


@pytest.mark.parametrize("count", [0, 1, 2, 7, 64, 333])
def test_what_reaches_the_view_is_queued_once_and_copies_of_a_mesh_share_a_draw_call(count):
    table, corners = scattered(count, count)
    assert table.items["centre"] + table.items["half"] == pytest.approx(corners.max(axis=1))
    opaque, faded, transparent = table.queues([(1, 0, 0, 5), (0, -1, 0, 10)], ORIGIN)
    expected = np.flatnonzero((corners[..., 0].max(axis=1) >= -5) & (corners[..., 1].min(axis=1) <= 10))
    assert (sorted(opaque), len(faded), len(transparent)) == (list(expected), 0, 0)
    runs = table.runs(opaque)
    assert len(runs) == len(set(table.items[["batch", "mirrored"]][opaque].tolist()))
    assert b"".join(run[2] for run in runs) == table.items["instance"][opaque].tobytes()
    assert sum(run[3] for run in runs) == len(opaque)
    assert all(run[4] == [(0, 36)] for run in runs)


@pytest.mark.parametrize("count", [0, 1, 5, 100, 257])
def test_casters_are_ordered_by_batch_then_winding_then_depth(count):
    table, _ = scattered(count, count)
    items = table.items
    expected = np.lexsort((items["centre"][:, 2], items["mirrored"], items["batch"]))
    assert np.array_equal(table.by_batch(np.arange(count)[::-1].copy(), (0, 0, 1)), expected)


def test_a_turned_boxs_shadow_footprint_just_holds_its_corners():
    table, corners = scattered(1, 30)
    to_clip = compose((0, 0.1, 0), normalized(np.array([1.0, 2, 3, 4])), (0.01, 0.02, 0.01))
    for item, flat in zip(np.arange(30)[:, None], transform(corners, to_clip)[..., :2], strict=True):
        (found,) = _core.shadow_footprints(table.items["centre"][item], table.half_axes(item), to_clip, 0)
        assert found == pytest.approx((*flat.min(axis=0), *flat.max(axis=0)), abs=1e-6)


def test_items_that_have_overflowed_are_still_each_sorted_once():
    table, _ = scattered(0, 50)
    table.items["centre"][::3], table.items["half"][1::5] = np.nan, np.inf
    assert sorted(table.queues([], ORIGIN)[0]) == sorted(table.by_batch(np.arange(50), (1, 1, 1))) == list(range(50))


@pytest.mark.parametrize(
    "call",
    [
        lambda table: table.place(np.zeros((3, 4, 4)), np.ones(3, np.int64), 0),
        lambda table: table.place(np.zeros((40, 3, 3)), np.ones(40, np.int64), 0),
        lambda table: table.place_instances(39, np.zeros((2, 4, 4)), np.eye(4)),
        lambda table: table.reshape(-1, 1, ORIGIN, ORIGIN, ORIGIN),
        lambda table: table.show(Scene().buffers(), 0, 0),
        lambda table: table.queues([(1, 0, 0, 0)] * 7, ORIGIN),
        lambda table: table.inside(np.array([40]), []),
        lambda table: table.by_batch(np.array([-1]), ORIGIN),
        lambda table: table.lamp_casters(np.array([40]), ORIGIN, 0, 1, 1),
        lambda table: table.shadow_key([40]),
        lambda table: table.half_axes(np.array([40])),
        lambda table: table.runs(np.arange(3), np.zeros((2, 2), np.int64)),
        lambda _: _core.ItemTable(-1),
        lambda _: _core.shadow_footprints(np.zeros((2, 3)), np.zeros((1, 3, 3)), np.eye(4), 0),
        lambda _: _core.cube_faces(np.zeros((1, 1, 3)), ORIGIN, 1, 1),
        lambda _: _core.joint_texels(
            np.eye(4)[None], np.array([1]), np.zeros((1, 2, 3)), ORIGIN, np.eye(4, dtype="f4")
        ),
        lambda _: _core.mean_lightness(np.zeros((2, 2, 3), "f4"), np.ones((2, 2)), 1, 1, True),
        lambda _: _core.ChannelSampler([0, 1], [(0, 0, 0)], None, False, False),
        lambda _: _core.ChannelSampler([0], [(0, 0, 0)], None, False, True),
        lambda _: _core.ChannelSampler([0], [(0, 0, 0)], [(0, 0, 0)], False, False),
    ],
)
def test_rows_and_shapes_that_do_not_fit_are_refused(call):
    with pytest.raises(ValueError):
        call(scattered(0, 40)[0])


def test_particles_in_flight_survive_a_pickle():
    scene = Scene()
    scene.effects.burst("explosion", (1, 2, 3))
    scene.effects.update(0.1)
    flying, copied = (each.effects.quads(np.zeros(3)) for each in (scene, pickle.loads(pickle.dumps(scene))))
    assert flying and [group.rows.tobytes() for group in flying] == [group.rows.tobytes() for group in copied]
