"""Linear light: its units, exposure, bloom, effects, environment maps, glass and clear coat."""

import math
from dataclasses import replace

import numpy as np
import pytest

from fpsgl import Camera, Fog, Light, Material, Mesh, Scene, Shader, bake_lighting
from fpsgl.render import Effect, ShaderError
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.environment_map import panorama_directions
from fpsgl.scene.sky import sky_radiance
from tests.render.studio import (
    ABOVE,
    AHEAD,
    BLUE,
    GREEN,
    RED,
    SIZE,
    card,
    colors,
    flat,
    floored,
    levels,
    middle,
    quadrants,
    radiance,
    showing,
    void,
)

CLAY = 0.8, 0.5, 0.2


def clay():
    return Material(CLAY, roughness=1, grid=False)


def glowing(strength, **environment):
    return showing(Material((0, 0, 0), roughness=1, emissive=(1, 1, 1), emissive_strength=strength), **environment)


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_matte_surface_gives_its_colour_times_irradiance_over_pi_whatever_the_exposure(renderer, quality):
    renderer.quality, tone = quality, (0.3, 0.5, 0.7)
    sunlit = showing(clay(), ambient=0, sun_direction=(0, 0.6, 0.8), sun_color=(1, 1, 1), sun_intensity=20, exposure=3)
    overcast = showing(clay(), sun_intensity=0, clouds=0, sky_color=tone, horizon_color=tone, ground_color=tone)
    lamplit = showing(clay(), ambient=0, sun_intensity=0)
    lamplit.add(light=Light(intensity=8), position=(0, 0, 1))
    for scene, irradiance in (sunlit, 16), (overcast, math.pi * srgb_to_linear(tone)), (lamplit, 2):
        assert radiance(renderer, scene)[32, 32] == pytest.approx(srgb_to_linear(CLAY) * irradiance / math.pi, rel=0.01)


def test_the_sky_gives_the_light_that_it_shows(renderer):
    scene, up = Scene(), Camera.look_at((0, 0, 0), (0, 1, 0), fov=150)
    directions = up.ray(np.indices(SIZE).T.reshape(-1, 2) + 0.5, SIZE)[1]
    wanted = sky_radiance(scene.environment, directions).mean(axis=0)
    assert radiance(renderer, scene, up).mean(axis=(0, 1)) == pytest.approx(wanted, rel=0.07)


def test_fill_is_the_least_light_on_any_side(renderer):
    scene = void(sun_intensity=0, ambient=0, fill=0.1)
    scene.add(Mesh.sphere(3), Material((1, 1, 1), roughness=1, double_sided=True, grid=False))
    for way in (1, 1, 1), (-1, -1, -1):
        light = radiance(renderer, scene, Camera.look_at((0, 0, 0), way, fov=120))
        assert 0.0999 < light.min() < light.max() < 0.16


def test_once_baked_a_sealed_room_is_readable_by_fill_alone_and_its_metal_mirrors_no_sky(renderer):
    scene = Scene()
    scene.add(Mesh.plane((12, 12)), position=(0, -1.01, 0))
    scene.add(Mesh.box((3, 2, 3)), Material(double_sided=True, grid=False))
    for x in 0, 4:
        scene.add(Mesh.sphere(0.3), Material((1, 1, 1), metallic=1, roughness=0), position=(x, 0, -1))
    bake_lighting(scene, detail=0.1)
    picture = renderer.capture(scene, AHEAD, SIZE, auto_exposure=True).color
    assert 60 < picture.mean() < 150
    scene.environment.fill = 0
    indoors, outdoors = (radiance(renderer, scene, Camera((x, 0, 0), fov=90))[27, 32, 2] for x in (0, 4))
    assert indoors < 0.01 < 0.5 < outdoors


def test_unlit_colours_and_the_background_are_exact_at_any_exposure(renderer):
    scene = showing(flat((200, 30, 255)), background=(0.2, 0.4, 1), exposure=5)
    scene.find("card").position = -1, 0, -1
    assert quadrants(renderer, scene)[:2] == [(200, 30, 255), (51, 102, 255)]


def test_added_light_sums_and_hides_nothing(renderer):
    scene = showing(flat(RED))
    scene.add(card(), flat(GREEN, alpha_mode="add", alpha=0.25), instances=[(0, 0, -0.5), (0, 0, -0.6)])
    frame = renderer.capture(scene, AHEAD, SIZE)
    assert tuple(frame.color[32, 32]) == pytest.approx(levels(1, 0.5, 0), abs=1)
    assert frame.depth[32, 32] == pytest.approx(1)


def test_only_light_beyond_white_blooms(renderer):
    for strength, bloom, glows in (1, 0.25, False), (20, 0.25, True), (20, 0, False):
        scene = glowing(strength, bloom=bloom)
        scene.find("card").scale = 0.2
        frame = renderer.capture(scene, AHEAD, SIZE, linear=True)
        assert (frame.color[32, 42, 0] > 30, frame.linear[32, 42, 0]) == (glows, 0)


def test_automatic_exposure_brightens_the_dark_dims_glare_and_leaves_daylight(renderer):
    def gain(scene):
        fixed, adapted = (renderer.capture(scene, AHEAD, SIZE, auto_exposure=on).color[32, 32, 0] for on in (0, 1))
        return int(adapted) - int(fixed)

    assert gain(glowing(0.03)) > 50
    assert gain(glowing(0.4)) == gain(glowing(0.03, adaptation=0)) == gain(showing(flat((40, 40, 40)))) == 0
    assert gain(glowing(3)) < 0


def test_exposure_adapts_gradually_as_time_passes(renderer):
    scene = glowing(0.4)
    renderer.capture(scene, AHEAD, SIZE, auto_exposure=True, time=0)
    scene.find("card").material.emissive_strength = 0.03
    film = [renderer.capture(scene, AHEAD, SIZE, auto_exposure=True, time=n / 4).color[32, 32, 0] for n in range(1, 25)]
    assert film == sorted(film)
    assert film[1] < film[-1] - 30
    assert film[-1] == pytest.approx(renderer.capture(scene, AHEAD, SIZE, auto_exposure=True).color[32, 32, 0], abs=1)


def test_effects_run_in_order_with_their_uniforms_colour_and_depth(renderer, monkeypatch):
    paint = (
        "uniform vec3 ink; void effect(inout Pixel p) { if (p.uv.y < 0.5 && abs(p.depth - 1.0) < 0.01) p.color = ink; }"
    )
    turn = "void effect(inout Pixel p) { p.color = scene_color(1.0 - p.uv); }"
    monkeypatch.setattr(
        renderer, "effects", [Effect(Shader(source=paint), {"ink": (0, 0, 1)}), Effect(Shader(source=turn))]
    )
    assert quadrants(renderer, showing(flat(RED))) == [RED, RED, BLUE, BLUE]
    renderer.effects.append(Effect(Shader(source="void main() {}")))
    with pytest.raises(ShaderError, match="must define void effect"):
        colors(renderer, void())


def test_a_cameras_fog_hides_the_sky_and_unlit_things_up_to_its_top(renderer):
    fog = Fog((0, 0, 1), distance=1)
    assert middle(renderer, showing(flat(RED)), replace(AHEAD, fog=fog)) == pytest.approx(levels(0.5, 0, 0.5), abs=1)
    for top, seen in (math.inf, BLUE), (1, levels(0, 0.5, 0.5)):
        up = Camera.look_at((0, 0, 0), (0, 1, 0), fog=replace(fog, top=top))
        assert middle(renderer, void(background=(0, 1, 0)), up) == pytest.approx(seen, abs=1)


def test_an_environment_map_is_backdrop_light_and_reflection(renderer):
    def sky(directions):
        return 1 + directions

    scene = void(background=None, sun_intensity=0, map=sky(panorama_directions(64)[0]))
    ball = scene.add(Mesh.sphere(), Material(), visible=False)
    for way in np.array([(0.6, 0, 0.8), (-0.8, 0.6, 0), (0, -0.6, -0.8)]):
        camera, ball.visible = Camera.look_at(3 * way, (0, 0, 0), fov=5), False
        assert radiance(renderer, scene, camera)[32, 32] == pytest.approx(sky(-way), abs=0.04)
        for metallic, roughness, kept in (1, 0, 1), (1, 0.35, 0.92), (0, 1, 2 / 3):
            ball.visible, ball.material = True, Material((1, 1, 1), metallic=metallic, roughness=roughness)
            assert radiance(renderer, scene, camera)[32, 32] == pytest.approx(sky(kept * way), abs=0.06)


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_pane_tints_what_is_behind_it_and_a_ball_of_glass_turns_it_round(renderer, quality):
    renderer.quality, scene = quality, void(sun_intensity=0, ambient=0)
    for x, color in (-3, RED), (3, BLUE):
        scene.add(card(), flat(color), position=(x, 0, -5), scale=3)
    glass = scene.add(card(), Material((1, 1, 1), roughness=0, transmission=1), position=(0, 0, -2))
    assert radiance(renderer, scene)[32, 28] == pytest.approx((0.96, 0, 0), abs=0.01)
    glass.material.color = 0.5, 1, 1
    assert radiance(renderer, scene)[32, 28] == pytest.approx((0.96 * srgb_to_linear(0.5), 0, 0), abs=0.01)
    glass.mesh, glass.material = Mesh.sphere(1), Material((1, 1, 1), roughness=0, transmission=1, thickness=4, ior=4)
    assert radiance(renderer, scene)[32, 24] == pytest.approx((0, 0, 0.64), abs=0.02)


def test_glass_lets_the_sun_through(renderer):
    scene = floored(sun_direction=(1, 1, 0))
    lit = radiance(renderer, scene, ABOVE)
    scene.add(Mesh.box((2, 0.1, 2)), Material(transmission=1), position=(5, 5, 0))
    assert radiance(renderer, scene, ABOVE)[32, 32] == pytest.approx(lit[32, 32])


def test_clear_coat_puts_a_sharp_highlight_on_a_rough_surface(renderer):
    scene = showing(clay(), sun_direction=(0, 0, 1), ambient=0)
    bare, material = radiance(renderer, scene), scene.find("card").material
    material.clearcoat, material.clearcoat_roughness = 1, 0.15
    coated = radiance(renderer, scene)
    assert coated[32, 32, 0] > 5 * bare[32, 32, 0]
    assert coated[5, 32] == pytest.approx(0.96 * bare[5, 32], abs=0.005)
