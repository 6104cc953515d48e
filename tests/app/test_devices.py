"""Bindings and the gamepad, with no window."""

import math

import pytest

from fpsgl import load_settings
from fpsgl.app.devices import events
from fpsgl.app.devices.action_map import ActionMap
from fpsgl.app.devices.events import PAD_BUTTONS, Button
from fpsgl.app.devices.gamepad import Gamepad, PadState, outside_dead_zone
from fpsgl.app.devices.keyboard import KEYS
from fpsgl.app.ui.legend import LegendCache, legend
from fpsgl.control import BUTTON_NAMES, KEY_NAMES

CENTRED = (0, 0)


def controls_with(changes=None):
    return ActionMap(load_settings().replace(changes or {}))


def tap(controls, name):
    controls.feed(Button(name, True))
    controls.feed(Button(name, False))


def pad(*held, left=CENTRED, right=CENTRED, triggers=(-1, -1)):
    return PadState([name in held for name in PAD_BUTTONS], (*left, *right, *triggers))


def test_every_name_that_settings_accept_is_one_that_a_device_sends():
    assert {*KEY_NAMES, *(f"pad_{name}" for name in BUTTON_NAMES)} <= events.BUTTON_NAMES
    assert {*KEYS.values(), *events.MOUSE_BUTTONS, *PAD_BUTTONS, *events.PAD_TRIGGERS} == events.BUTTON_NAMES


def test_a_tap_between_two_ticks_counts_for_exactly_one():
    controls = controls_with()
    tap(controls, "space")
    tap(controls, "w")
    first, second = (controls.take_input(CENTRED, flying=False) for _ in range(2))
    assert (first.jump, first.move, second.jump, second.move) == (True, (0, 1), False, (0, 0))


def test_a_held_jump_key_jumps_once():
    controls = controls_with()
    controls.feed(Button("space", True))
    assert [controls.take_input(CENTRED, flying=False).jump for _ in range(3)] == [True, False, False]


def test_an_action_lasts_until_its_last_key_is_released():
    controls = controls_with()
    controls.feed(Button("up", True))
    tap(controls, "w")
    assert [controls.take_input(CENTRED, flying=False).move for _ in range(2)] == [(0, 1), (0, 1)]


@pytest.mark.parametrize(("gait", "key"), [("crouch", "c"), ("run", "pad_left_thumb")])
def test_a_toggle_switches_on_each_press(gait, key):
    controls, seen = controls_with({"controls.toggle": [gait]}), []
    for _ in range(3):
        tap(controls, key)
        seen += [getattr(controls.take_input(CENTRED, flying=False), gait) for _ in range(2)]
    assert seen == [True, True, False, False, True, True]


def test_rebinding_replaces_the_old_key_and_the_legend_follows():
    settings = load_settings().replace({"keys.jump": ["mouse_right"], "buttons.jump": ["right_trigger"]})
    controls = ActionMap(settings)
    assert [controls.actions_of(name) for name in ("space", "mouse_right", "pad_right_trigger")] == [
        [],
        ["jump"],
        ["jump"],
    ]
    assert ("Right click", "Jump") in legend(settings, {}, pad=False)
    assert ("Pad right trigger", "Jump") in legend(settings, {}, pad=True)


def test_in_flight_jump_and_crouch_mean_up_and_down():
    controls = controls_with()
    controls.feed(Button("c", True))
    input = controls.take_input(CENTRED, flying=True)
    assert (input.rise, input.crouch) == (-1, False)


@pytest.mark.parametrize("seconds", [1 / 30, 1 / 240])
def test_the_mouse_is_a_distance_and_the_stick_a_rate(seconds):
    controls = controls_with({"controls.invert_y": True, "controls.mouse_sensitivity_x": 0.2})
    assert controls.turn((10, 10), CENTRED, seconds) == pytest.approx((2, 1))
    assert controls.turn(CENTRED, (1, 0.5), seconds) == pytest.approx((200 * seconds, -70 * seconds))


@pytest.mark.parametrize(("tilt", "length"), [(0.19, 0), (0.2001, 0.000125), (0.6, 0.5), (1, 1), (1.4, 1)])
def test_a_stick_grows_from_the_rim_of_its_dead_zone_and_keeps_its_direction(tilt, length):
    assert outside_dead_zone(0.6 * tilt, -0.8 * tilt, 0.2) == pytest.approx((0.6 * length, -0.8 * length))


def test_a_pad_can_be_plugged_in_and_pulled_out_while_held():
    gamepad = Gamepad(iter([None, pad("pad_b", left=(0, -1), triggers=(-1, 0.8)), None]).__next__)
    assert gamepad.poll() == []
    assert gamepad.poll() == [Button("pad_b", True), Button("pad_right_trigger", True)]
    assert gamepad.left_stick(0.15) == (0, 1)
    assert gamepad.poll() == [Button("pad_b", False), Button("pad_right_trigger", False)]
    assert gamepad.left_stick(0.15) == CENTRED


def test_a_pad_does_nothing_while_another_window_has_focus():
    gamepad = Gamepad(lambda: pad("pad_a", right=(1, 0)))
    assert gamepad.poll(focused=False) == []
    assert math.hypot(*gamepad.right_stick(0.15)) == 0


def test_the_legend_follows_keys_and_settings_at_once_and_the_layout_soon():
    layout, own, settings = {}, {"e": "Use"}, load_settings("default")
    cache = LegendCache(lambda name: layout.get(name, name), demo=True)
    assert ("E", "Use") in cache.rows(settings, own, False, 0)
    own["e"] = "Open"
    assert ("E", "Open") in cache.rows(settings, own, False, 0)
    settings = settings.replace({"keys.jump": ["j"]})
    assert ("J", "Jump") in cache.rows(settings, own, False, 0)
    assert ("Stick", "Move") in cache.rows(settings, own, True, 0)
    layout["e"] = "f"
    assert ("F", "Open") in cache.rows(settings, own, True, 0.3)
