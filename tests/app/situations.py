"""Checks that need a display, and that could end the process. `test_situations.py` runs them in one of their own."""

import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFont
from slimgui import imgui

from fpsgl import Camera
from fpsgl.app import App
from fpsgl.app.devices.events import Button, MouseMotion, Text
from fpsgl.app.simulation import ASSETS, LevelFile
from fpsgl.app.ui import theme
from fpsgl.render import Renderer
from tests.app.game import floor_obj
from tests.app.rules import Rules
from tests.app.xvfb import PATIENCE

pytestmark = pytest.mark.usefixtures("hiker_loaded_once")


class Scripted(App):
    """`play` advances a generator by a step each frame."""

    def __init__(self, level="floor.obj", size=(64, 36), **options):
        super().__init__(level, size=size, mute=True, **options)

    def play(self, steps=(0, 1)):
        self.steps, self.deadline = iter(steps), time.monotonic() + PATIENCE / 4
        self.run()

    def draw(self, camera, alpha):
        super().draw(camera, alpha)
        assert time.monotonic() < self.deadline
        if next(self.steps, self) is self:
            self.close()


def until(condition):
    while not condition():
        yield


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("floor.obj").write_text(floor_obj())


def test_a_subclass_that_fails_to_start_leaves_the_window_and_the_recordings_name_free():
    class Broken(Scripted):
        def __init__(self):
            super().__init__(record="run.jsonl")
            raise KeyError

    with pytest.raises(KeyError) as kept:
        Broken()
    assert not Path("run.jsonl").exists()
    Scripted(record="run.jsonl").play()
    assert kept.traceback
    assert Path("run.jsonl").stat().st_size


def test_an_app_that_is_dropped_or_closed_without_running_makes_way():
    dropped = Scripted(record="run.jsonl")
    dropped.itself = dropped
    del dropped
    closed = Scripted(record="run.jsonl")
    closed.close()
    last = Scripted()
    closed.close()
    closed.run()
    last.play(until(lambda: last.time > 0))
    assert closed.time == 0 < last.time


def test_a_second_app_at_once_is_refused_and_the_first_plays_on():
    def steps():
        with pytest.raises(RuntimeError, match="another App is running"):
            Scripted()
        yield from until(lambda: first.time > 0.05)

    first = Scripted()
    with pytest.raises(RuntimeError, match="another App is open"):
        Scripted()
    first.play(steps())
    assert first.time > 0.05


def test_what_is_used_after_the_run_says_so_even_while_a_later_app_is_open():
    app = Scripted()
    window = app.window
    app.play()
    later = Scripted()
    for name in ("title", "size", "position", "fullscreen", "ctx", "is_closing", "density"):
        with pytest.raises(RuntimeError, match="window has closed"):
            getattr(window, name)
    for name, value in {"title": "x", "size": (9, 9), "fullscreen": True, "cursor": False, "visible": False}.items():
        with pytest.raises(RuntimeError, match="window has closed"):
            setattr(window, name, value)
    with pytest.raises(ValueError, match="released"):
        app.renderer.capture(app.scene, Camera())
    with pytest.raises(RuntimeError, match="runs once"):
        app.run()
    app.close()
    window.destroy()
    later.play(until(lambda: later.time > 0))
    assert later.time > 0


def test_a_headless_renderer_outlives_an_app_that_never_ran():
    with Renderer(quality="low") as renderer:
        app = Scripted()
        app.close()
        assert renderer.capture(app.scene, Camera.look_at((9, 3, 0), (9, 0, 0)), (8, 8)).depth.min() == pytest.approx(3)


def test_a_bad_value_is_refused_where_it_is_given():
    app = Scripted()
    for size in ((0, 5), (-1, -1), (1.5, 2), (10**6, 10**6), 5, "big"):
        with pytest.raises(ValueError, match="size must be"):
            app.window.size = size
    with pytest.raises(TypeError, match=r"hud\.keys"):
        app.hud.keys = ["e"]
    with pytest.raises(TypeError, match="seconds"):
        app.hud.say("Hello", "long")
    app.play()


def hud_picture(app):
    """The HUD's top left corner in the next frame, over black."""
    yield
    window, interface = app.window, app._window_loop.screen._ui
    window.fbo.clear()
    with interface.frame(window.buffer_size, 1, 0.01):
        app._window_loop.screen._hud_painter.draw(app.hud, app.player, 0.01, [], [], "", 0, False)
    return window.fbo.read((0, window.buffer_height - 50, 150, 50))


def test_any_value_shows_on_the_hud_as_its_whole_text():
    def steps():
        for value in (42, "42", 0, None, "", "a", "a##b", "a\0b", "a\udce9b", "%s%n", "%%", "%", "i" * 10**5):
            app.hud.text = app.window.title = value
            pictures.append((yield from hud_picture(app)))
        for value in (42, None, "\0\udce9", "i " * 10**5, ". " * 10**5, "i" * 10**5, "." * 10**5):
            app.hud.keys = {value: value, 1: 2}
            app.hud.say(value, np.float32(9))
            yield

    app, pictures = Scripted(size=(320, 180), title=7), []
    app.play(steps())
    number, digits, zero, nothing, empty, a, hashes, nul, stray, *others = pictures
    assert (number, nothing, nul) == (digits, empty, stray)
    assert len({number, zero, nothing, a, hashes, nul, *others}) == 6 + len(others)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_files_whose_names_are_not_utf_8_play_and_show_in_the_panel_and_in_messages():
    def steps():
        app._window_loop.screen.router.toggle_panel()
        settings.write_text("broken")
        yield from until(lambda: app._files.problems)
        app._window_loop.panel._save(app.player.settings, lambda _: None, overwrite=True)
        yield

    level, settings = Path(os.fsdecode(b"caf\xe9.obj")), Path(os.fsdecode(b"caf\xe9.toml"))
    level.write_text(floor_obj())
    settings.write_text("")
    app = Scripted(level, settings=settings, size=(320, 180))
    assert app.window.title == "fpsgl - caf\ufffd.obj"
    app.play(steps())
    assert "[gaits.walk]" in settings.read_text()


@pytest.mark.parametrize(("platform", "modifier"), [("darwin", "left_super"), ("linux", "right_control")])
def test_the_platforms_own_shortcut_selects_all_in_the_panel(platform, modifier, monkeypatch):
    from fpsgl.app.ui import backend

    monkeypatch.setattr(backend, "sys", type("sys", (), {"platform": platform}))
    app, text = Scripted(), "old"
    ui = app._window_loop.screen._ui
    keys = [Button(*key) for key in (("end", True), (modifier, True), ("a", True), ("a", False), (modifier, False))]
    for frame, event in enumerate([None, None, None, *keys, Text(ord("x")), None]):
        ui.feed(event)
        with ui.frame((720, 405), 1, 0.01):
            if frame == 0:
                imgui.set_keyboard_focus_here()
            text = imgui.input_text("name", text)[1]
    app.close()
    assert text == "x"


def test_saves_during_the_first_load_and_during_a_reload_are_all_loaded(monkeypatch):
    def load_then_save(self, settings, load=LevelFile.load):
        level = load(self, settings)
        if heights:
            Path("floor.obj").write_text(floor_obj(height=heights.pop()))
            Path("mine.toml").write_text("camera.fov = 50")
        return level

    def all_loaded():
        return app.scene.triangles()[0][:, 1].min() == -2 and app.player.settings.camera.fov == 50

    heights = [-2, -1]
    monkeypatch.setattr(LevelFile, "load", load_then_save)
    Path("mine.toml").write_text("")
    app = Scripted(settings="mine.toml")
    app.play(until(all_loaded))
    assert all_loaded()


def test_a_character_saved_while_it_loads_takes_the_old_ones_place(monkeypatch):
    def load_then_save(self, load=LevelFile.load_scene):
        loaded = load(self)
        monkeypatch.setattr(LevelFile, "load_scene", load)
        os.utime("hero.glb")
        return loaded

    shutil.copy(ASSETS / "character.glb", "hero.glb")
    monkeypatch.setattr(LevelFile, "load_scene", load_then_save)
    app = Scripted(character="hero.glb")
    first = app.avatar
    app.play(until(lambda: app.avatar is not first))
    assert (first.node.scene, app.avatar.node.scene) == (None, app.scene)


@pytest.mark.filterwarnings("ignore::fpsgl.LoadWarning")
def test_root_serves_the_level_and_the_character_and_grid_reaches_the_scene(tmp_path):
    deep = Path("a/b/c")
    deep.mkdir(parents=True)
    Path("far.mtl").write_text("newmtl wall\nKd 1 0 0\n")
    (deep / "hero.obj").write_text("mtllib ../../../far.mtl\nusemtl wall\n" + floor_obj() + "v 0 2 0\nf 1 2 5\n")
    for root, grid in ((None, True), (tmp_path, False)):
        app = Scripted(deep / "hero.obj", character=deep / "hero.obj", root=root, grid=grid)
        app.close()
        for watch in (app._loop.loaded.watch, app._files.character_watch):
            assert (tmp_path / "far.mtl" in map(Path.resolve, watch._accepted)) == bool(root)
        assert app.scene.environment.grid is grid


@pytest.mark.filterwarnings("ignore::fpsgl.LoadWarning")
@pytest.mark.parametrize("name", ["wall.png", "textures/wall.png"])
def test_a_missing_texture_is_loaded_once_it_is_supplied(name):
    def steps():
        first = app.level
        Path(name).parent.mkdir(exist_ok=True)
        Image.new("RGB", (2, 2), "red").save(name)
        yield from until(lambda: app.level is not first)

    Path("floor.obj").write_text("mtllib floor.mtl\nusemtl wall\n" + floor_obj())
    Path("floor.mtl").write_text("newmtl wall\nmap_Kd wall.png\n")
    app = Scripted()
    app.play(steps())
    assert Path(name).resolve() in [path.resolve() for path in app.level.files]


class Restless(Rules):
    """Its frames draw random numbers, turn and push the player, and send commands."""

    def draw(self, camera, alpha):
        super().draw(camera, alpha)
        self.player.look(self.random.normal(), 0)
        self.player.add_velocity((0.1, 0, 0))
        time.sleep(self.pace * np.random.default_rng().random())
        next(self.steps, None)

    def setup(self):
        super().setup()
        self.chaser = self.level.add_agent(np.add(self.level.spawn, (3, 0, 3)), ASSETS / "character.glb")
        self.chaser.go_to(self.player.position)

    def draw_ui(self):
        self.command("frame", self.time)

    def tick(self, dt):
        super().tick(dt)
        self.note(self.chaser.avatar.bone("Head").world_position)
        self.note((self.swing.finished, [self.avatar.bone(name).world_position for name in ("Grip.R", "Foot.L")]))


def test_a_game_played_by_keys_and_mouse_at_uneven_frame_rates_replays_with_and_without_a_window():
    def press(*events):
        live.window._events += [Button(event, True) if isinstance(event, str) else event for event in events]
        yield
        yield

    def steps():
        for keys in ("w", "e"), ("t", "space"), ("p",), ("p",), ("l",), ("escape",):
            yield from press(*keys)
        yield from until(lambda: live.hud.menu.age > 0.3)
        assert not live.window.captured
        for x in 150, 160:
            yield from press(MouseMotion((x, 168), (0, 0)))
        assert live.hud.menu.selected == "Leap"
        yield from press("mouse_left", Button("mouse_left", False))
        yield from until(lambda: live.time > 0.8)
        assert live.window.captured
        live.close()

    live = Restless(record="run.jsonl")
    live.pace, live.steps = 0.06, steps()
    live.hud.add_bar(1, 2, label="Health")
    live.hud.add_image(np.zeros((2, 2), np.uint8), count=2.5)
    live.run()
    assert "leap" in [what for what, *_ in live.history]
    for headless in True, False:
        again = Restless(replay="run.jsonl", headless=headless)
        again.pace, again.steps = 0, iter(())
        again.run()
        assert (again.history, again.replay.departure) == (live.history, None)
        assert again.player.position == live.player.position


def test_widgets_are_drawn_at_their_anchors_in_their_colours_and_in_a_users_font():
    def picture():
        yield
        screen = app._window_loop.screen
        app.window.fbo.clear()
        with screen._ui.frame((720, 405), 1, 0.01, app.hud.font_data):
            screen._hud_painter.draw(app.hud, app.player, 0.01, [], [], "", 0, False)
        return np.frombuffer(app.window.fbo.read((0, 0, 720, 405)), np.uint8).reshape(405, 720, 3)[::-1]

    def steps():
        pictures.append((yield from picture()))
        app.hud.font = "mine.ttf"
        pictures.append((yield from picture()))

    Path("mine.ttf").write_bytes(ImageFont.load_default(9).font_bytes)
    app, pictures = Scripted(size=(720, 405), demo=False), []
    app.hud.crosshair = False
    app.hud.add_bar(1, 4, color=(0, 1, 0), size=(200, 20))
    app.hud.add_image(np.full((10, 20, 3), (0, 0, 255), np.uint8), count=2)
    app.hud.add_text("Score", at=(0.5, 0.5), size=50)
    app.play(steps())
    first, second = pictures
    green, blue = (np.argwhere((first == color).all(axis=2)) for color in ((0, 255, 0), (0, 0, 255)))
    assert [*green.min(0)[1:], *green.max(0)] == pytest.approx([28, 376, 77], abs=1)
    assert (len(blue), *blue.min(0)[:1], blue[:, 1].max()) == pytest.approx((400, 28, 691), abs=11)
    assert not first[:150, :500].any()
    assert 0 < (second[150:250] > 200).sum() < (first[150:250] > 200).sum()  # the user's is the lighter


def test_an_accented_letter_is_as_wide_as_its_plain_one():
    def steps():
        yield
        with app._window_loop.screen._ui.frame((720, 405), 1, 0.01):
            widths.extend(theme.text_size(word, 40)[0] for word in ("Zazolc eEa", "Zażólć éÉå"))

    app, widths = Scripted(size=(720, 405)), []
    app.play(steps())
    assert widths[0] == widths[1] > 100
