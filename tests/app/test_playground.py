"""The built-in level as the app runs it, with no window."""

import numpy as np
import pytest

from fpsgl import Input, load_settings
from fpsgl.app.clock import DT
from fpsgl.app.route import Waypoint, follow, load_route
from fpsgl.app.simulation import ASSETS, LevelFile, Simulation
from fpsgl.scene import transforms

SETTINGS = load_settings()


@pytest.fixture
def simulation():
    return Simulation.start(LevelFile().load(SETTINGS), SETTINGS)


def test_the_tour_shows_every_state_and_both_views_and_never_falls_out(simulation):
    seen = set()
    for input in follow(load_route(ASSETS / "tour.toml"), simulation.player):
        simulation.step(input)
        seen |= {simulation.player.state, simulation.player.view}
        assert not simulation.fell_out
    assert seen == {"idle", "walk", "run", "crouch", "jump", "fall", "climb", "swim", "first", "third"}


def test_the_door_slides_open_for_a_player_and_shuts_behind(simulation):
    door, player = simulation.level.colliders["Door north"], simulation.player
    x, y, z = shut = door.position
    player.teleport((x + 5, y, z))
    for input in follow([Waypoint(to=(x - 1.5, z))], player):
        simulation.step(input)
    assert abs(door.position[2] - z) > 0.5
    for input in follow([Waypoint(to=(x + 5, z), wait=2)], player):
        simulation.step(input)
    assert door.position == pytest.approx(shut)


@pytest.mark.parametrize("view", ["first", "third"])
@pytest.mark.parametrize(("name", "offset"), [("Lift", 0), ("Turntable", 2)])
def test_a_platform_does_not_judder_under_its_rider_between_ticks(simulation, name, offset, view):
    platform, player = simulation.level.colliders[name], simulation.player
    simulation.set_avatar(avatar := LevelFile.character(None).load_avatar(SETTINGS))
    node, start = simulation.level.node(platform), platform.pose()
    while platform.pose() == start:
        simulation.step(Input())
    player.view = view
    player.teleport(np.add(platform.position, (offset, 0.6, 0)))
    for _ in range(90):
        simulation.step(Input())
    before, seen = platform.pose(), []
    for _ in range(3):
        simulation.step(Input())
        for alpha in (0.1, 0.5, 0.9):
            camera = simulation.pose(alpha, DT / 3)
            points = np.array([camera.position, np.add(camera.position, camera.forward), avatar.node.position])
            seen.append(transforms.transform(points, np.linalg.inv(node.world_matrix)))
    assert player.character.ground is platform
    assert platform.pose() != before
    assert np.ptp(seen, axis=0).max() < 0.002
