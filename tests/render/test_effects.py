"""Particles, sprites, labels, decals and the view model, as they are drawn."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from fpsgl import Camera, Fog, Light, Material, Mesh, ParticleStyle
from fpsgl.scene.effects import STYLES
from fpsgl.scene.view_model import ViewModel
from tests.render.studio import ABOVE, AHEAD, BLUE, QUADRANTS, SIZE, card, colors, flat, floored, radiance, sharp, void

SOLID = np.full((2, 2, 3), 255, np.uint8)


def brightest(picture):
    """Row and column of the middle of what shows."""
    return np.argwhere(picture.max(axis=2) > picture.max() / 2).mean(axis=0) + 0.5


def holding(material=None, **options):
    model = ViewModel()
    model.add(card(), material or flat(), position=(0, 0, -1), scale=0.25)
    for name, value in options.items():
        setattr(model, name, value)
    return model


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_sprite_has_its_size_in_metres_and_is_the_right_way_up(renderer, quality):
    renderer.quality, scene = quality, void()
    scene.effects.add_sprite(sharp(QUADRANTS.repeat(2, axis=1)), (0, 0, -2), size=1, glow=0.5)
    light = radiance(renderer, scene)
    assert np.count_nonzero(light.any(axis=2)) == 16 * 32
    assert np.allclose(light[28:37:8, 24:41:16], QUADRANTS / 510, atol=0.01)


@pytest.mark.parametrize("near_first", [False, True])
def test_the_nearer_of_two_images_covers_the_further(renderer, near_first):
    scene = void()
    for z, color in [(-3, (1, 0, 0)), (-2, (0, 1, 0))][:: -1 if near_first else 1]:
        scene.effects.add_particles([(0, 0, z)], color, 1, image=SOLID)
    assert radiance(renderer, scene)[32, 32] == pytest.approx((0, 1, 0), abs=0.01)


def test_additive_particles_add_up_and_bright_ones_bloom(renderer):
    scene = void()
    cloud = scene.effects.add_particles([(0, 0, -2)] * 3, sizes=0.5, image=SOLID, glow=0.2, additive=True)
    assert radiance(renderer, scene)[32, 32] == pytest.approx([0.6] * 3, abs=0.01)
    assert not colors(renderer, scene)[32, 42].any()
    cloud.glow = 10
    assert colors(renderer, scene)[32, 42].all()


def test_a_wall_hides_a_label_unless_it_is_told_not_to(renderer):
    scene = void()
    scene.add(card(), flat((0, 0, 0)), position=(0, 0, -1))
    label = scene.effects.add_label("Exit", (0, 0, -2), 1)
    renderer.debug.text((0, 0, -2), "Exit", occluded=True)
    assert not colors(renderer, scene).any()
    renderer.debug.text((0, 0, -1), "On it", occluded=True)
    assert colors(renderer, scene).any()
    label.occluded = False
    assert colors(renderer, scene).any()


def test_labels_have_a_size_and_letters_beyond_ascii(renderer):
    def written(text, size=20):
        renderer.debug.text((2, 2), text, size=size)
        return colors(renderer, void())

    pictures = [written(text).tobytes() for text in ("e", "é", "è", "2", "²", "Ж", "Ω", "\U0010ffff")]
    assert len(set(pictures)) == len(pictures)
    assert written("e\u0301").tobytes() == pictures[1]
    assert written("m²", 36).sum() / written("m²", 18).sum() == pytest.approx(4, rel=0.2)


def test_fog_hides_particles_as_it_does_surfaces(renderer):
    scene, camera = void(), replace(AHEAD, fog=Fog((0, 0, 1), 4))
    scene.effects.add_particles([(0, 0, -4)], (1, 0, 0), 0.5, image=SOLID)
    assert radiance(renderer, scene, camera)[32, 32] == pytest.approx((0.5, 0, 0.5), abs=0.02)


def test_smoke_is_lit_by_the_sun_and_by_a_flash_and_is_dark_in_shadow(renderer):
    scene = void(ambient=0, sun_direction=(0, 1, 0))
    scene.effects.add_particles([(0, 0, -2)], sizes=1, image=SOLID, glow=0)
    assert radiance(renderer, scene)[32, 32, 0] > 0.3
    scene.add(Mesh.box((9, 0.1, 9)), position=(0, 4, -2))
    assert radiance(renderer, scene)[32, 32, 0] < 0.01
    scene.effects.flash((0, 0, -1))
    assert radiance(renderer, scene)[32, 32, 0] > 0.3
    scene.effects.update(0.2)
    assert radiance(renderer, scene)[32, 32, 0] < 0.01


@pytest.mark.parametrize(("z", "red"), [(-2, 1), (-4, 0.5)])
def test_glass_tints_only_the_sprites_behind_it(renderer, z, red):
    scene = void()
    scene.add(card(), flat(BLUE, alpha=0.5), position=(0, 0, -3))
    scene.effects.add_sprite(SOLID, (0, 0, z), color=(1, 0, 0))
    assert radiance(renderer, scene)[32, 32] == pytest.approx((red, 0, 1 - red), abs=0.02)


def test_a_particle_flies_on_its_parabola_even_far_from_the_origin(renderer):
    scene, far = void(), np.array([5e6, 0, -4e6])
    style = ParticleStyle(count=1, seconds=9, speed=2, spread=0, gravity=2, size=0.4, variety=0)
    scene.effects.burst(style, far - (0, 0, 4), (1, 0, 0))
    scene.effects.update(1)
    assert brightest(radiance(renderer, scene, Camera(far, fov=90))) == pytest.approx((40, 48), abs=0.5)
    scene.effects.pose(0.5)
    assert brightest(radiance(renderer, scene, Camera(far, fov=90))) == pytest.approx((34, 40), abs=0.5)


def test_fifty_thousand_particles_follow_their_array(renderer):
    scene = void()
    cloud = scene.effects.add_particles(np.random.default_rng(0).normal((0, 0, -8), 0.3, (50_000, 3)), sizes=0.1)
    assert brightest(radiance(renderer, scene)) == pytest.approx((32, 32), abs=0.5)
    cloud.positions[:, 0] += 2
    assert brightest(radiance(renderer, scene)) == pytest.approx((32, 40), abs=0.5)
    cloud.positions = np.zeros((0, 3))
    assert not radiance(renderer, scene).any()


def test_every_style_shows_and_then_ends(renderer):
    for name in STYLES:
        scene = void()
        scene.effects.burst(name, (0, 0, -2), (0, 0.6, 0.8))
        scene.effects.update(0.05)
        light = radiance(renderer, scene)
        assert np.isfinite(light).all(), name
        assert light.any(), name
        scene.effects.update(3)
        assert not radiance(renderer, scene).any(), name


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_decal_is_lit_stays_on_its_node_and_never_overhangs(renderer, quality):
    renderer.quality, scene = quality, void()
    slab = scene.add(Mesh.box((2, 0.2, 2)), Material((1, 1, 1), roughness=1, grid=False), position=(0, -0.1, 0))
    plain = renderer.capture(scene, ABOVE, SIZE, linear=True)
    scene.effects.add_decal(SOLID, (1, 0, 0), size=1, color=(1, 0, 0))
    marked = renderer.capture(scene, ABOVE, SIZE, linear=True)
    rows, columns = np.nonzero(np.abs(marked.linear - plain.linear).max(axis=2) > 0.2)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (28, 35, 36, 39)
    assert marked.linear[32, 38] == pytest.approx(plain.linear[32, 38] * (1, 0, 0), abs=0.05)
    assert np.array_equal(marked.ids, plain.ids)
    slab.yaw = 180
    assert radiance(renderer, scene, ABOVE)[32, 25] == pytest.approx(marked.linear[32, 38], abs=0.02)
    scene.remove(slab)
    assert not radiance(renderer, scene, ABOVE).any()


@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 1, 0.5)])
def test_a_decal_is_upright_on_a_wall_however_that_is_scaled(renderer, scale):
    scene = void()
    scene.add(Mesh.box((8, 8, 0.01)), position=(0, 0, -1), scale=scale)
    decal = scene.effects.add_decal(sharp(QUADRANTS), (0, 0, -1), (0, 0, 1), 2, seconds=1)
    assert radiance(renderer, scene)[16::32, 16::32].reshape(4, 3)[:3].argmax(axis=1).tolist() == [0, 1, 2]
    scene.effects.update(1)
    faded = radiance(renderer, scene)
    decal.remove()
    assert np.array_equal(faded, radiance(renderer, scene))
    assert np.ptp(faded[16::32, 16::32, 0]) < 0.1


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_view_model_has_its_own_lens_and_shows_whole_against_a_wall(renderer, quality):
    renderer.quality, scene = quality, void()
    wall = scene.add(card(), flat(BLUE), position=(0, 0, -0.06))
    for fov in 40, 100:
        frame = renderer.capture(scene, Camera(fov=fov, view_model=holding(fov=90)), SIZE)
        assert np.count_nonzero(frame.color[..., 0] > 128) == 16 * 16
        assert (frame.ids == wall.id).all()


def test_a_view_model_turns_with_the_camera_in_the_levels_light(renderer):
    scene, model = floored(sun_intensity=0, ambient=0), holding(Material((1, 1, 1), roughness=1))
    scene.add(light=Light(color=(0, 1, 0)), position=(52, 1, 0))
    lit, dark = (
        radiance(renderer, scene, replace(Camera.look_at((50, 1, 0), (x, 1, 0)), view_model=model))[30, 32]
        for x in (0, 99)
    )
    assert lit[1] > 0.5
    assert lit[0] == dark[1] == 0


def test_a_muzzle_flash_and_its_point_in_the_world_show_at_the_same_pixel(renderer):
    model = holding(flat((0, 0, 0)))
    camera = replace(Camera.look_at((3, 2, 1), (0, 0, 0), fov=100), view_model=model)
    model.kick()
    model.update(0.05, camera.rotation)
    model.effects.add_sprite("dot", (0.2, -0.1, -0.7), 0.08)
    x, y, _ = camera.project(model.to_world((0.2, -0.1, -0.7), camera), SIZE)
    assert brightest(radiance(renderer, void(), camera)) == pytest.approx((y, x), abs=0.5)


def test_drawing_effects_does_not_keep_their_scene_alive(renderer):
    scene = floored()
    scene.effects.add_decal("hole", (0, 0, 0))
    scene.effects.add_emitter("smoke", scene.find("floor"))
    scene.effects.update(1)
    colors(renderer, scene, ABOVE)
    dropped = weakref.ref(scene)
    del scene
    gc.collect()
    assert dropped() is None
