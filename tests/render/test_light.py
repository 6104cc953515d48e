import math

import numpy as np
import pytest

from fpsgl import Camera, Light, Material, Mesh, Scene
from fpsgl.render import render_scene
from fpsgl.scene.color import srgb_to_linear
from tests.render.studio import ABOVE, card, colors, floored, middle, on_floor, radiance, sharp, showing, void

SLANT = (1, 1, 0)  # a thing 2 m up has its shadow 2 m to the left
DOWN = (-1, 0, 0, 1)  # turns -Z to -Y, and a card to face up
SHADE = 25  # levels by which a shadow is darker, at least


def shadows(renderer, scene, *spots):
    picture = colors(renderer, scene, ABOVE)
    return [bool(on_floor(picture, x, z) < on_floor(picture, -3.5, -3.5) - SHADE) for x, z in spots]


@pytest.mark.parametrize("quality", ["low", "medium", "high"])
def test_a_shadow_falls_away_from_the_sun_and_follows_its_caster_without_a_trail(renderer, quality):
    renderer.quality = quality
    scene = floored(sun_direction=SLANT)
    box = scene.add(Mesh.box(), position=(1, 2, 0))
    spots = (-1, 0), (-1, 2), (-1, -2)
    assert shadows(renderer, scene, *spots) == [True, False, False]
    box.position = 1, 2, 2
    assert shadows(renderer, scene, *spots) == [False, True, False]
    box.position = 1, 2, -2
    assert shadows(renderer, scene, *spots) == [False, False, True]
    scene.remove(box)
    assert shadows(renderer, scene, *spots) == [False, False, False]


def test_shadows_obey_the_switches_of_a_parent(renderer):
    scene = floored(sun_direction=SLANT)
    parent = scene.add()
    box = scene.add(Mesh.box(), position=(1, 2, 0), parent=parent)
    for switch, value, seen, cast in [
        ("shadow_only", True, False, True),
        ("opacity", 0, False, True),
        ("casts_shadow", False, True, False),
        ("visible", False, False, False),
    ]:
        before = getattr(parent, switch)
        setattr(parent, switch, value)
        assert (box.id in renderer.capture(scene, ABOVE, (64, 64)).ids, *shadows(renderer, scene, (-1, 0))) == (
            seen,
            cast,
        )
        setattr(parent, switch, before)


def test_a_caster_far_out_of_view_still_shades_it_whether_still_or_moving(renderer):
    scene = floored(sun_direction=SLANT)
    box = scene.add(Mesh.box(), position=(500, 500, 0))
    assert shadows(renderer, scene, (0, 0), (0, 2)) == [True, False]
    box.position = 500, 500, 2
    assert shadows(renderer, scene, (0, 0), (0, 2)) == [False, True]


def test_the_sun_shines_through_the_holes_of_a_mask(renderer):
    scene = floored(sun_direction=SLANT)
    leaves = Material(color_map=sharp([[(255, 255)], [(255, 0)]]), alpha_mode="mask")
    scene.add(card(), leaves, position=(5, 5, 0), rotation=DOWN)
    assert shadows(renderer, scene, (0, -0.5), (0, 0.5)) == [True, False]


def test_what_has_come_to_rest_is_no_longer_drawn_into_the_shadows(renderer, monkeypatch):
    monkeypatch.setattr(render_scene, "RESTING_FRAMES", 2)
    scene = floored(sun_direction=SLANT)
    box, clock = scene.add(Mesh.box()), scene.add()
    triangles = []
    for frame in range(9):
        (box if frame < 2 else clock).position = 1, 2, frame * 2
        colors(renderer, scene, ABOVE)
        triangles.append(renderer.stats.triangles)
    assert triangles[2] > triangles[-1] == 14
    assert shadows(renderer, scene, (-1, 0), (-1, 2)) == [False, True]


@pytest.mark.parametrize("quality", ["low", "medium", "high"])
@pytest.mark.parametrize("height", [0.05, 0.4, 3])
def test_open_ground_never_shades_itself(renderer, quality, height):
    renderer.quality = quality
    scene, camera = floored(sun_direction=(0.8, height, 0.6)), Camera.look_at((0, 1.7, 15), (0, 0, 5))
    casting = colors(renderer, scene, camera, (128, 72))
    scene.find("floor").casts_shadow = False
    assert np.abs(casting - colors(renderer, scene, camera, (128, 72))).max() <= 1


@pytest.mark.parametrize("x", [0, 5000])
def test_a_shadows_edge_stays_put_as_the_eye_walks_and_the_map_follows(renderer, x):
    scene = void()
    scene.add(Mesh.plane((400, 400)), Material(grid=False), position=(x, 0, 0))
    scene.add(Mesh.box(), position=(x + 1, 0.5, 0.3), rotation=(0, 0.3, 0, 1)).shadow_only = True
    views = []
    for step in range(-4, 5):  # each shifts the floor by 16 pixels
        camera = Camera.look_at((x + step, 4, 0), (x + step, 0, 0), fov=90)
        views.append(colors(renderer, scene, camera, (256, 128))[44:84, 108 - 16 * step : 156 - 16 * step])
    assert np.ptp(views[0]) > SHADE
    assert np.ptp(views, axis=0).max() <= 6  # the ambient light alone changes this much with the angle of view


def test_a_closed_room_with_no_lamps_is_readable_and_each_side_differs(renderer):
    scene = Scene()
    scene.add(Mesh.box((6, 3, 8)), Material(double_sided=True, grid=False))
    picture = colors(renderer, scene, Camera(fov=100))
    sides = np.array([picture[spot] for spot in ((2, 32), (61, 32), (32, 1), (32, 62), (32, 32))])
    assert 70 < sides.min() < sides.max() < 190
    assert all(np.abs(a - b).max() >= 6 for index, a in enumerate(sides) for b in sides[:index])


def test_ambient_occlusion_darkens_the_foot_of_a_wall_and_not_the_open_floor(renderer):
    scene = floored(sun_intensity=0)
    scene.add(Mesh.box((1, 3, 8)), position=(3.5, 1.5, 0))
    renderer.quality = "medium"
    without = colors(renderer, scene, ABOVE)
    renderer.quality = "high"
    darkening = without - colors(renderer, scene, ABOVE)
    assert on_floor(darkening, 2.8, 0) > 8
    assert on_floor(darkening, -2, 0) == 0


def lamp_lit(light):
    scene = floored(sun_intensity=0, ambient=0)
    scene.find("floor").material.color = 0, 1, 0  # with no grey in it, tone mapping leaves a dim colour alone
    scene.add(light=light, position=(0, 1, 0), rotation=DOWN, name="lamp")
    return scene


def test_a_point_light_falls_off_with_the_square_of_distance_and_ends_at_its_range(renderer):
    scene = lamp_lit(Light(intensity=math.pi / 2))
    picture = colors(renderer, scene, ABOVE)
    for x in 0, 1, 2:
        distance = math.hypot(1, x + 1 / 16, 1 / 16)
        assert srgb_to_linear(on_floor(picture, x, 0) / 255) == pytest.approx(0.5 / distance**3, rel=0.03)
    scene.find("lamp").light.range = 2
    assert on_floor(colors(renderer, scene, ABOVE), 2, 0) == 0
    scene.find("lamp").visible = False
    assert colors(renderer, scene, ABOVE).max() == 0


def test_a_spot_lights_only_its_cone(renderer):
    picture = radiance(renderer, lamp_lit(Light("spot", inner_angle=30, outer_angle=45)), ABOVE)
    assert on_floor(picture, 0.3, 0) > 2
    assert on_floor(picture, 1.1, 0) == 0


def test_of_too_many_lamps_the_near_ones_shine(renderer):
    scene = lamp_lit(Light(intensity=0))
    for x in range(200, -1, -2):
        scene.add(light=Light(intensity=1), position=(x, 0.5, 0))
    assert on_floor(colors(renderer, scene, ABOVE), 0, 0) > 200


def test_a_directional_light_takes_the_suns_place_and_casts_its_shadow(renderer):
    scene = floored(sun_direction=SLANT)
    scene.add(Mesh.box(), position=(0, 2, 0)).shadow_only = True
    scene.add(light=Light("directional", intensity=2), rotation=DOWN)
    assert shadows(renderer, scene, (0, 0), (-2, 0)) == [True, False]


def test_fog_hides_half_of_a_surface_at_its_distance(renderer):
    scene = showing(Material(grid=False))
    clear = radiance(renderer, scene)[32, 32]
    scene.environment.fog_distance = 1
    assert radiance(renderer, scene)[32, 32] == pytest.approx(clear / 2, rel=0.01)


def test_ever_brighter_light_rolls_off_towards_white_without_clipping(renderer):
    scene = showing(Material(emissive=(1, 0.5, 0.2)), sun_intensity=0, ambient=0)
    shown = []
    for scene.find("card").material.emissive_strength in 1, 2, 4, 16:
        shown.append(middle(renderer, scene))
    assert (np.diff(shown, axis=0) > 0).all()


def test_the_sky_runs_from_its_horizon_colour_to_its_own_and_holds_the_sun(renderer):
    scene = Scene()
    environment = scene.environment
    assert min(middle(renderer, scene, Camera.look_at((0, 0, 0), environment.sun_direction, fov=10))) > 210
    environment.clouds = environment.sun_intensity = 0
    for way, color in ((0, 1, 0), environment.sky_color), ((1, 0, 0), environment.horizon_color):
        camera = Camera.look_at((0, 0, 0), way, fov=1)
        assert middle(renderer, scene, camera) == pytest.approx(np.multiply(color, 255), abs=1)
