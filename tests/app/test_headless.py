"""Games with no window: levels, control, timers, the HUD and menus."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageFont

import fpsgl
from fpsgl import Level, LoadError
from fpsgl.app import App
from fpsgl.audio import Clip
from tests.app.game import floor_obj
from tests.app.rules import Rules, yard
from tests.app.xvfb import PATIENCE, ROOT, headless_env

TICK = 1 / 60
pytestmark = pytest.mark.usefixtures("hiker_loaded_once")


def tap(app, *keys):
    for key in keys:
        app.advance(TICK, {key})
        app.advance(TICK)


def happened(app):
    return [what for what, *_ in app.history if isinstance(what, str)]


def test_no_window_gl_or_sound_library_is_imported():
    code = """
import sys
from tests.app.rules import Rules
with Rules(headless=True) as app:
    app.hud.add_bar(3, 4)
    app.advance(0.5, {"w", "space", "escape"})
print([name for name in ("glfw", "moderngl", "moderngl_window", "slimgui", "miniaudio") if name in sys.modules])
"""
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=ROOT, env=headless_env(), capture_output=True, text=True, timeout=PATIENCE)
    assert (done.stdout, done.stderr) == ("[]\n", "")


def test_keys_stay_down_between_calls_and_time_adds_up():
    app = Rules(headless=True)
    for _ in range(100):
        app.advance(0.01, {"w", "x"})
    assert app.time == pytest.approx(1)
    assert app.player.position[2] == pytest.approx(-3.8, abs=0.2)
    assert happened(app).count("x") == 1
    app.advance(1, {"w", "q"})
    assert app.player.velocity[2] == pytest.approx(4)
    assert not app.is_down("x")


@pytest.mark.parametrize("scale", [0, 0.1, 0.5, 3])
def test_the_time_scale_changes_how_many_ticks_there_are(scale):
    app = App(yard, headless=True)
    app.time_scale = scale
    app.advance(0.5)
    assert app.time == pytest.approx(0.5 * scale)


def test_a_pause_stops_ticks_and_timers_but_not_keys_and_saves_up_no_jump():
    app, calls = Rules(headless=True), []
    app.advance(0.2)
    app.after(0.1, lambda: calls.append("game"))
    app.after(0.1, lambda: calls.append("real"), real_time=True)
    app.advance(0.5, {"p"})
    app.advance(0.1, {"space"})
    assert (app.time, calls) == (pytest.approx(0.2), ["real"])
    app.advance(0.1, {"p"})
    assert calls == ["real", "game"]
    assert "jump" not in happened(app)


def test_timers_fire_in_order_on_their_tick_until_cancelled():
    app, calls = App(yard, headless=True), []
    repeating = app.every(0.1, lambda: calls.append(round(app.time, 6)))
    once = app.after(0.15, lambda: calls.append("once"))
    app.after(0.3, repeating.cancel)

    def again():
        app.after(0, again)

    again()
    app.advance(0.6)
    assert calls == [0.1, "once", 0.2, 0.3]
    assert not once.active


@pytest.mark.parametrize("demo", [True, False])
def test_one_switch_drops_the_demos_keys(demo):
    app = App(yard, headless=True, demo=demo)
    app.advance(0.5, {"w"})
    tap(app, "r", "n", "v")
    assert (app.player.position[2] > -1, app.player.flying, app.player.view == "third") == (demo, demo, demo)


@pytest.mark.parametrize("kind", ["path", "scene", "level", "function"])
def test_a_level_changes_at_the_end_of_the_tick_and_setup_runs_again(kind, tmp_path):
    class Game(App):
        def setup(self):
            self.hud.add_text("level")
            self.timer = self.every(9, print)
            seen.append(self.level)

        def tick(self, dt):
            if len(seen) == 1 and self.time > 0.1:
                self.load_level(second, spawn=(1, 5, 2))
                assert self.level is seen[0]

    (tmp_path / "floor.obj").write_text(floor_obj(height=5))
    second = {"path": tmp_path / "floor.obj", "scene": yard(5), "level": Level(yard(5)), "function": lambda: yard(5)}[
        kind
    ]
    app, seen = Game(yard(), headless=True), []
    lasting = app.hud.add_text("score")
    app.player.view = "third"
    app.advance(0.05)
    timer = app.timer
    app.advance(0.5)
    assert seen[1:] == [app.level]
    assert app.player.position == pytest.approx((1, 5, 2), abs=0.02)
    assert (app.avatar.node.scene, app.player.view, timer.active) == (app.scene, "third", False)
    assert [app.hud.widgets[0], *map(str, app.hud.widgets[1:])] == [lasting, "level"]
    assert [collider.name for collider in seen[0].world.colliders] == ["floor"]


def test_a_scene_starts_afresh_each_time_and_a_level_keeps_no_earlier_player():
    scene = yard()
    app = Rules(scene, headless=True)
    app.advance(0.1)
    assert app.scene is scene
    counts = len(app.scene.nodes), len(app.world.colliders)
    app.load_level(scene)
    assert (len(app.scene.nodes), len(app.world.colliders)) == counts
    app.close()
    again = App(app.level, headless=True)
    assert (len(again.scene.nodes), len(again.world.colliders)) == counts


def test_a_bad_level_raises_at_once_and_the_game_goes_on():
    app = Rules(headless=True)
    for level, options in ("missing.glb", {}), (3, {}), (yard, {"spawn": (0, -99, 0)}), (yard, {"scale": 2}):
        with pytest.raises((LoadError, TypeError, ValueError)):
            app.load_level(level, **options)
    assert app.advance(0.1)
    assert happened(app).count("setup") == 1


@pytest.mark.parametrize(
    ("down", "right", "confirm"), [("down", "right", "enter"), ("pad_dpad_down", "pad_dpad_right", "pad_a")]
)
def test_a_menu_pauses_takes_the_keys_and_works_by_keyboard_or_pad(down, right, confirm):
    app = Rules(headless=True)
    tap(app, "escape", down, down, right, right)
    assert (app.paused, app.time, app.strength) == (True, 0, 6)
    app.advance(0.1, stick=(0, 1))
    assert app.hud.menu.selected == "Leap"
    tap(app, confirm)
    assert (app.hud.menu, app.paused) == (None, False)
    assert happened(app) == ["setup", "escape", "leap"]
    tap(app, "escape", "escape")
    assert app.hud.menu is None


def test_a_menu_that_cannot_be_dismissed_stays_and_quit_ends_the_game():
    app = Rules(headless=True)
    app.advance(0.1)
    menu = app.hud.show_menu("You died", {"Quit": app.close}, back=False)
    tap(app, "escape")
    assert app.hud.menu is menu
    menu.choose("Quit")
    assert not app.advance(1)
    assert app.time == pytest.approx(0.1)


def test_run_plays_until_closed_and_refuses_to_wait_for_ever():
    app = App(yard, headless=True)
    app.after(1.5, app.close)
    app.run()
    assert app.time == pytest.approx(1.5)
    app = App(yard, headless=True)
    app.paused = True
    with pytest.raises(RuntimeError, match="paused"):
        app.run()


def test_the_hud_can_be_read_and_sounds_run_their_course(tmp_path):
    app, health = App(yard, headless=True), [30]
    Image.new("P", (3, 2)).save(tmp_path / "heart.png")
    bar, text = app.hud.add_bar(lambda: health[0], 120), app.hud.add_text(lambda: f"{health[0]} left", at="Top right")
    health[0] = 60
    assert (bar.fraction, str(text)) == (0.5, "60 left")
    assert app.hud.add_image(tmp_path / "heart.png").image.shape == (2, 3, 4)
    app.hud.say("Hello", 0.3)
    voice = app.audio.play(Clip(np.zeros(14400)), at=app.avatar.node)
    app.advance(0.2)
    assert (app.hud.messages, voice.playing) == (["Hello"], True)
    app.advance(0.2)
    assert (app.hud.messages, voice.playing) == ([], False)


def test_the_cursors_ray_goes_where_the_player_looks():
    app = App(yard, headless=True)
    app.player.look(90, 0)
    assert app.cursor_ray()[1] == pytest.approx((1, 0, 0))


def test_mistakes_are_refused_where_they_are_made(tmp_path):
    app, font = App(yard, headless=True), ImageFont.load_default(9).font_bytes
    (tmp_path / "cut.ttf").write_bytes(font[:-200])
    (tmp_path / "text.png").write_text("hello")
    for mistake, message in (
        (lambda: app.advance(1, {"shift"}), "no key"),
        (lambda: app.advance(-1), "seconds"),
        (lambda: setattr(app, "time_scale", float("nan")), "time_scale"),
        (lambda: app.after(1, None), "function"),
        (lambda: app.command("buy", app), "value must be"),
        (lambda: app.hud.add_text("", at="middle"), "at must be"),
        (lambda: app.hud.add_bar("full"), "value must be"),
        (lambda: app.hud.add_image(tmp_path / "text.png"), "not a PNG"),
        (lambda: app.hud.show_menu("", ["Resume"]), "must be a dict"),
        (lambda: setattr(app.hud, "font", tmp_path / "text.png"), "not a TrueType"),
        (lambda: setattr(app.hud, "font", tmp_path / "cut.ttf"), "cut short|damaged"),
        (lambda: App(yard, headless=True, seed=-1), "seed"),
    ):
        with pytest.raises((TypeError, ValueError, fpsgl.LoadError), match=message):
            mistake()
    assert app.advance(0.1)
    app.filter_input = lambda input: None
    with pytest.raises(TypeError, match="must return an Input"):
        app.advance(0.1)
