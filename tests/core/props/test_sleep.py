import pytest

import fpsgl
from tests.core.props.yard import DT, block, flat_world, run


def sleeping_pair(support, layer=1):
    """Two crates, one on the other, on something a metre high."""
    world = flat_world()
    if support == "crate":
        below = world.add_box((1, 1, 1), (0, 0.5, 0))
    else:
        below = world.add_mesh(*block((1, 1, 1), (0, 0.5, 0)), kinematic=support == "platform")
    crates = [world.add_box((0.5, 0.5, 0.5), (0, y, 0), layer=layer) for y in (1.25, 1.75)]
    run(world, 2)
    assert all(crate.asleep for crate in crates)
    return world, below, crates


LOSSES = {
    "removed": lambda below: below.world.remove(below),
    "disabled": lambda below: setattr(below, "enabled", False),
    "on no layer": lambda below: setattr(below, "layer", 0),
}


@pytest.mark.parametrize(
    ("support", "lose"),
    [
        *[
            pytest.param(support, lose, id=f"{support} {how}")
            for support in ("mesh", "platform", "crate")
            for how, lose in LOSSES.items()
        ],
        pytest.param("platform", lambda below: below.teleport((5, 0, 0)), id="platform teleported"),
        pytest.param("platform", lambda below: below.move_to((0, -3, 0)), id="platform dropped"),
        pytest.param("crate", lambda below: setattr(below, "position", (5, 0.5, 0)), id="crate teleported"),
        pytest.param("crate", lambda below: setattr(below, "mask", 0), id="crate masked"),
    ],
)
def test_sleeping_crates_fall_when_their_support_goes(support, lose):
    world, below, crates = sleeping_pair(support)
    lose(below)
    run(world, 2)
    assert [crate.position[1] for crate in crates] == pytest.approx([0.25, 0.75], abs=0.002)


def test_props_on_no_layer_rest_on_meshes_and_not_on_each_other():
    world, below, crates = sleeping_pair("mesh", layer=0)
    assert [crate.position[1] for crate in crates] == pytest.approx([1.25, 1.25], abs=0.001)
    assert world.raycast((0, 5, 0), (0, -1, 0)).collider is below
    world.remove(below)
    run(world, 1)
    assert [crate.position[1] for crate in crates] == pytest.approx([0.25, 0.25], abs=0.001)


def test_a_sleeping_crate_is_exactly_still():
    world, _, (crate, _) = sleeping_pair("crate")
    before = world.snapshot()
    run(world, 1)
    assert world.snapshot() == before
    assert crate.velocity == crate.angular_velocity == (0, 0, 0)
    assert crate.pose(0)[0] == crate.position


def test_a_ball_wakes_the_pile_that_it_hits_and_no_other():
    world, below, crates = sleeping_pair("crate")
    apart = world.add_box((1, 1, 1), (0, 0.5, 3))
    run(world, 1)
    world.add_sphere(0.3, (-2, 0.3, 0), 20).velocity = (6, 0, 0)
    run(world, 0.4)
    assert [prop.asleep for prop in (below, *crates, apart)] == [False, False, False, True]


def test_a_change_of_gravity_wakes_props():
    world, _, crates = sleeping_pair("mesh")
    world.gravity = (0, 2, 0)
    run(world, 1)
    assert crates[1].velocity[1] == pytest.approx(2, abs=0.05)


def test_a_slow_drift_in_free_space_never_stops():
    world = fpsgl.World(gravity=(0, 0, 0))
    ball = world.add_sphere(1, (0, 0, 0))
    ball.velocity = (0.001, 0, 0)
    run(world, 2)
    assert ball.position[0] == pytest.approx(0.002)


def test_a_disabled_prop_waits_where_it_is():
    world = flat_world()
    ball = world.add_sphere(0.5, (0, 3, 0), restitution=0)
    world.step(DT)
    ball.enabled, waiting = False, ball.position
    run(world, 1)
    assert ball.position == ball.pose(0)[0] == waiting
    ball.enabled = True
    run(world, 1)
    assert ball.position[1] == pytest.approx(0.5, abs=0.001)


def test_a_prop_falls_through_what_its_mask_leaves_out():
    world = flat_world()
    world.add_mesh(*block((4, 1, 4), (0, 2, 0)), layer=2)
    crate = world.add_box((1, 1, 1), (0, 3, 0))
    run(world, 1)
    crate.mask = ~2
    run(world, 2)
    assert crate.position[1] == pytest.approx(0.5, abs=0.001)


@pytest.mark.parametrize("newcomer", ["added", "teleported"])
def test_a_crate_put_partly_in_a_sleeping_one_parts_from_it(newcomer):
    world = flat_world()
    other = world.add_box((1, 1, 1), (9, 0.5, 0))
    crate = world.add_box((1, 1, 1), (0, 0.5, 0))
    run(world, 1)
    if newcomer == "added":
        other = world.add_box((1, 1, 1), (0.8, 0.5, 0))
    else:
        other.position = (0.8, 0.5, 0)
    run(world, 1)
    assert other.position[0] - crate.position[0] == pytest.approx(1, abs=0.005)
