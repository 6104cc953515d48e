"""Effects and the view model in a game, with no window."""

import math

import numpy as np
import pytest
from PIL import Image

from fpsgl import Level, LoadError, Mesh, Scene
from fpsgl.app import App
from fpsgl.scene.effects.decals import MOST_DECALS
from fpsgl.scene.effects.styles import MOST_PARTICLES

EYE = np.zeros(3)


def yard():
    scene = Scene()
    scene.add(Mesh.box((40, 1, 40)), position=(0, -0.5, 0))
    return scene


class Armed(App):
    def __init__(self, level=yard, **options):
        super().__init__(level, headless=True, seed=1, **options)
        self.gun = self.view_model.add(Mesh.box((0.1, 0.1, 0.4)), position=(0.2, -0.2, -0.5))

    def setup(self):
        self.torch = self.view_model.add(Mesh.sphere(0.1))

    def gun_in_view(self):
        camera = self.player.camera()
        return camera.project(self.view_model.to_world(self.gun, camera), (1000, 1000))


def test_effects_change_nothing_in_a_game():
    ends = []
    for showy in False, True:
        with Armed() as game:
            game.advance(0.2)
            if showy:
                game.effects.burst("explosion", (0, 0, 0))
                game.effects.add_emitter("fire", game.avatar.node)
                game.effects.add_decal("scorch", (0, 0, 0))
                game.effects.shake(3, 5)
                game.view_model.kick()
            game.advance(0.5, {"w"})
            ends.append((game.player.snapshot(), game.level.snapshot(), game.random.random(), len(game.scene.nodes)))
    assert ends[0] == ends[1]


def test_effects_stop_in_a_pause_and_go_with_their_level():
    level = Level(yard())
    with Armed(level) as game:
        game.advance(0.1)
        game.effects.burst("sparks", (0, 1, 0), count=30)
        game.effects.add_emitter("smoke", (0, 1, 0))
        game.paused = True
        game.advance(5)
        assert game.effects.particle_count == 30
        game.paused, old_torch = False, game.torch
        game.load_level(level)
        game.advance(0.5)
        assert game.effects.particle_count == 0
        assert game.view_model.nodes == [game.gun, game.torch] != [game.gun, old_torch]


def test_the_view_model_trails_a_turn_recoils_and_comes_to_rest():
    with Armed() as game:
        game.advance(1)
        rest = game.gun_in_view()
        for _ in range(6):
            game.player.look(4, 0)
            game.advance(1 / 60)
        assert game.gun_in_view()[0] < rest[0] - 5
        game.advance(1)
        game.view_model.kick(back=0.05, up=0)
        game.advance(4 / 60)
        assert rest[2] - game.gun_in_view()[2] == pytest.approx(0.05, rel=0.2)
        game.view_model.lower(0.5)
        game.advance(0.4)
        assert game.gun_in_view()[1] > rest[1] + 10
        game.view_model.sway = 0
        game.advance(1.5, {"w"})
        assert game.gun_in_view() == pytest.approx(rest, abs=0.1)


def test_a_shake_turns_the_picture_for_a_while():
    with Armed() as game:
        game.effects.shake(1, 0.5)
        angles = []
        for _ in range(40):
            game.advance(1 / 60)
            camera = game.player.camera()
            angles.append(math.degrees(math.dist(game.effects.shaken(camera).forward, camera.forward)))
        assert 1 < max(angles) < 4
        assert max(angles[31:]) == 0


@pytest.mark.parametrize("steps", [1, 7, 240])
def test_an_emitter_leaves_an_even_trail_at_any_frame_rate(steps):
    scene = Scene()
    rocket = scene.add()
    scene.effects.add_emitter("sparkle", rocket, count=10, seconds=9, speed=0, radius=0, gravity=0, variety=0)
    scene.effects.update(0)
    for step in range(steps):
        rocket.position = 9.5 * (step + 1) / steps, 0, 0
        scene.effects.update(0.95 / steps)
    assert scene.effects.quads(EYE)[0].rows[:, 0] == pytest.approx(range(10), abs=1e-4)
    scene.remove(rocket)
    scene.effects.update(1)
    assert scene.effects.particle_count == 10


def test_a_sprite_follows_hides_and_goes_with_its_node(tmp_path):
    Image.new("P", (4, 2)).save(tmp_path / "flag.png")
    scene = Scene()
    node = scene.add()
    scene.effects.add_sprite(tmp_path / "flag.png", node, offset=(0, 2, 0))
    node.position = 1, 0, 3
    assert scene.effects.quads(EYE)[0].rows[0, :3].tolist() == [1, 2, 3]
    node.visible = False
    assert not scene.effects.quads(EYE)
    scene.remove(node)
    assert not scene.effects.quads(EYE)


def test_only_the_newest_particles_and_decals_are_kept():
    scene = yard()
    for _ in range(3):
        scene.effects.burst("sparks", np.zeros((1000, 3)), count=90)
    assert scene.effects.particle_count == MOST_PARTICLES
    for x in range(MOST_DECALS + 10):
        scene.effects.add_decal("hole", (x / 20, 0, 0), size=0.01)
    assert scene.effects.decal_scene().triangles()[0][:, 0].min() == pytest.approx(0.5, abs=0.01)


def test_a_decal_covers_exactly_its_square_of_any_mesh():
    random = np.random.default_rng(0)
    tile, places = Mesh.plane((1, 1)), np.array([(x, 0, z) for x in range(-9, 10) for z in range(-9, 10)])
    corners = (tile.vertices[tile.triangles] + places[:, None, None]).reshape(-1, 3, 3)
    shuffled = Mesh(random.permutation(corners).reshape(-1, 3))
    for mesh, instances in [(tile, places), (shuffled, None)] * 10:
        scene = Scene()
        scene.add(mesh, instances=instances, scale=random.uniform(0.5, 2, 3)).yaw = random.uniform(0, 360)
        size = random.uniform(0.1, 1.5)
        scene.effects.add_decal("hole", random.uniform(-1, 1, 3) * (0.5, 0.01, 0.5), size=size)
        vertices, triangles = scene.effects.decal_scene().triangles()
        a, b, c = vertices[triangles.T]
        assert np.cross(b - a, c - a)[:, 1].sum() / 2 == pytest.approx(size**2, rel=1e-4)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda effects: effects.burst("sprks", EYE), ValueError, "'sparks'"),
        (lambda effects: effects.burst("sparks", EYE, colour=(1, 0, 0)), TypeError, "no colour"),
        (lambda effects: effects.burst("sparks", (0, math.nan, 0)), ValueError, "finite"),
        (lambda effects: effects.burst("sparks", np.zeros((99, 3)), count=9999), ValueError, "200,000"),
        (lambda effects: effects.add_sprite("glo", EYE), ValueError, "glow"),
        (lambda effects: effects.add_sprite("missing.png", EYE), LoadError, "missing.png"),
        (lambda effects: effects.add_decal("hole", EYE, EYE), ValueError, "normal"),
        (lambda effects: effects.add_particles(np.zeros((3, 3)), sizes=[1, 2]), ValueError, "2 sizes"),
    ],
)
def test_a_mistake_is_named_and_adds_nothing(call, error, words):
    effects = Scene().effects
    with pytest.raises(error, match=words):
        call(effects)
    assert not effects.quads(EYE)


def test_a_hidden_view_model_does_not_save_up_its_muzzle_flashes():
    with Armed() as game:
        game.view_model.visible = False
        game.view_model.effects.burst("flash", game.gun)
        game.advance(0.5)
        assert game.view_model.effects.particle_count == 0
