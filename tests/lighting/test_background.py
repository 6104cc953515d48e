import threading
import time
from contextlib import closing

import pytest

from fpsgl import Light, Mesh, bake_lighting
from fpsgl.lighting import BackgroundBake, background
from tests.lighting.rooms import QUICK, light_at, matte, room, under_sky


@pytest.fixture
def bake(monkeypatch):
    monkeypatch.setattr(background, "LOOK_SECONDS", 0)
    monkeypatch.setattr(background, "FADE_SECONDS", 0.05)
    monkeypatch.setattr(background, "FADE_STEP_SECONDS", 0.002)
    with closing(BackgroundBake(detail=0.02)) as bake:
        yield bake


def settle(bake, scene, focus=(0, 0, 0), each_frame=lambda: None, **options):
    """The light in the middle of the scene, each time that it changes."""
    seen, shown, frames = [], scene.probes, 0
    while (frames := frames + 1) < 4 or bake.busy:
        each_frame()
        bake.update(scene, focus, **options)
        if scene.probes is not shown:
            shown = scene.probes
            seen.append(light_at(scene, normal=(0, -1, 0))[0])
        time.sleep(0.002)
    return seen


def test_the_light_fades_from_the_open_skys_to_the_baked_and_then_rests(bake, monkeypatch):
    monkeypatch.setattr(background, "FADE_SECONDS", 0.5)
    room(scene := under_sky(1))
    seen = settle(bake, scene)
    assert seen[0] == pytest.approx(1, 0.01) and seen[-1] < 0.01
    assert seen == sorted(seen, reverse=True) and len(set(seen)) > 2
    assert settle(bake, scene) == []


def test_it_follows_the_sun_but_not_flicker_or_a_carried_lamp(bake):
    scene = under_sky(sun=3, to_sun=(0, 1, 0))
    scene.add(Mesh.plane((6, 6)), matte(0.8), position=(0, -0.3, 0))
    torch = scene.add(light=Light(), position=(0, 1, 0))

    def carry():
        torch.position = torch.position[0] + 0.001, 1, 0

    assert settle(bake, scene, each_frame=carry)[-1] == pytest.approx(0.8 * 3 / 3.14, 0.1)
    scene.environment.sun_intensity = 2.8
    assert settle(bake, scene, each_frame=carry) == []
    scene.environment.sun_direction = 0, -1, 0
    assert settle(bake, scene)[-1] < 0.01


def test_it_follows_a_wall_that_comes_or_goes_but_not_a_pebble(bake):
    scene = under_sky(1)
    settle(bake, scene)
    walls = room(scene)
    assert settle(bake, scene)[-1] < 0.01
    scene.add(Mesh.sphere(0.1), position=(1, 1, 1))
    assert settle(bake, scene) == []
    scene.remove(walls)
    assert settle(bake, scene)[-1] > 0.5


def test_it_follows_a_player_across_a_large_level(bake):
    scene = under_sky(1)
    scene.add(Mesh.plane((500, 500)), position=(0, -1, 0))
    settle(bake, scene)
    assert settle(bake, scene, focus=(2, 0, 0)) == []
    settle(bake, scene, focus=(200, 0, 0))
    assert 180 < scene.probes.grid.origin[0] < 200


@pytest.mark.parametrize("same_place", [True, False])
def test_a_reloaded_level_starts_from_the_last_light_and_another_level_from_the_skys(bake, same_place):
    for scene in under_sky(1), under_sky(1):
        room(scene)
        first = settle(bake, scene, same_place=same_place)[0]
    assert first == pytest.approx(0 if same_place else 1, abs=0.01)


def test_a_scene_that_was_baked_by_hand_is_left_alone(bake):
    room(scene := under_sky(1))
    bake_lighting(scene, **QUICK)
    assert settle(bake, scene) == []


def test_closing_stops_a_long_bake_and_leaves_no_thread(bake):
    room(scene := under_sky(1), scale=10)
    slow = BackgroundBake(detail=8)
    for _ in range(2):
        slow.update(scene, (0, 0, 0))
    first = scene.probes
    assert slow.busy
    slow.close()
    assert scene.probes is first and not [thread for thread in threading.enumerate() if "bake" in thread.name]
