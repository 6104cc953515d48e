"""`Settings`, and the rules that span several values."""

import hashlib
import itertools
from collections.abc import Mapping
from typing import Any

import msgspec

from fpsgl.control.settings import names, tree
from fpsgl.control.settings.schema import BUILT_IN, MAX_CURVE_KEYS, MAX_HEIGHT, MIN_EYE_HEIGHT, Curve, Tables
from fpsgl.control.settings.tree import Field, Table

OWN_GAIT_PRIORITY = 10
MAX_GAITS = 64
MAX_CURVE_NUMBER = 1e6
MIN_KEY_SPACING = 1e-6
UNSIMULATED = ("preset", "controls", "keys", "buttons", "audio")
SOUNDS = ("footsteps", "jump", "land")


class Settings(Tables, frozen=True):
    """Everything that can be tuned, read-only. Get one from `load_settings`, and vary it with `replace`."""

    def replace(self, changes: Mapping[str, Any]) -> "Settings":
        """A checked copy with some values changed, as in `replace({"gaits.walk.speed": 4})`."""
        table: Table = {}
        for key, value in changes.items():
            table = tree.merged(table, tree.nested(key.split("."), value))
        return settings_from(as_table(self), table)

    def fields(self) -> list[Field]:
        """Every value, with its dotted key, description and range."""
        return tree.fields(as_table(self))


def as_table(settings: Settings) -> Table:
    table: Table = msgspec.to_builtins(settings, enc_hook=float)  # numpy's scalars
    return table


def simulation_digest(settings: Settings) -> bytes:
    """The same for settings that move a player and its camera alike."""
    simulated = {name: table for name, table in as_table(settings).items() if name not in UNSIMULATED}
    return hashlib.blake2s(msgspec.json.encode(simulated), digest_size=8).digest()


def settings_from(base: Table, changes: Table) -> Settings:
    table = overlaid(base, changes)
    names.check_word(table["preset"], names.PRESETS, "preset")
    check_order(table, "look", "min_pitch", "max_pitch")
    check_order(table, "orbit", "min_distance", "max_distance")
    for name in ("bob", "fov_kick"):
        check_curve(table[name]["curve"], f"{name}.curve")
    check_gait_spelling(table)
    for role in table["animation"]["clips"]:
        names.check_word(role, names.CLIP_ROLES, "a role in animation.clips")
    for name in table["controls"]["toggle"]:
        own_actions = {*table["keys"], *table["buttons"]}.difference(names.ACTIONS)
        names.check_word(name, {**table["gaits"], **dict.fromkeys(sorted(own_actions))}, "a gait in controls.toggle")
    for sound in SOUNDS:
        if BUILT_IN in table["audio"][sound] and len(table["audio"][sound]) > 1:
            raise ValueError(f"audio.{sound} must be files or {BUILT_IN!r}, not both")
    table["keys"] = checked_bindings(table, "keys", names.KEY_NAMES)
    table["buttons"] = checked_bindings(table, "buttons", names.BUTTON_NAMES)
    return msgspec.convert(table, Settings)


def overlaid(base: Table, changes: Table) -> Table:
    changes = tree.checked(changes, base)
    gaits, gait_changes = dict(base["gaits"]), changes.pop("gaits", {})
    standing = gait_changes.pop("standing", {})
    for name in (*names.STANDING_GAITS, "crouch"):  # first, because the user's own gaits start from these
        shared = standing if name in names.STANDING_GAITS else {}
        gaits[name] = changed_gait(gaits[name], shared | gait_changes.pop(name, {}))
    for name, gait in gait_changes.items():
        gaits[name] = changed_gait(gaits.get(name) or template(name, gait, gaits), gait)
        if len(gaits) > MAX_GAITS:
            raise ValueError(f"gaits must hold at most {MAX_GAITS} tables")
    return tree.merged(base, changes) | {"gaits": gaits}


def changed_gait(gait: Table, changes: Table) -> Table:
    """Unless told otherwise, the eye moves with the height, in proportion."""
    if changes.get("height", gait["height"]) != gait["height"]:
        eye_height = round(gait["eye_height"] * changes["height"] / gait["height"], 3)
        gait = gait | {"eye_height": min(max(eye_height, MIN_EYE_HEIGHT), MAX_HEIGHT)}
    return gait | changes


def template(name: str, changes: Table, gaits: Table) -> Table:
    """What a new gait starts from: the gait of its state, or crouch if it is low, or else walk."""
    if name in names.ACTIONS or not name.isidentifier():
        raise ValueError(f"a gait cannot be called {name!r}: use letters, digits and _, and not an action's name")
    if name.lower() in (*gaits, "standing"):
        raise ValueError(f"unknown gait gaits.{name}; did you mean gaits.{name.lower()}?")
    is_low = changes.get("height", gaits["walk"]["height"]) < gaits["walk"]["height"]
    gait: Table = gaits[changes.get("state", "crouch" if is_low else "walk")]
    return gait | {"priority": OWN_GAIT_PRIORITY}


def check_gait_spelling(table: Table) -> None:
    """Any name makes a new gait, so [gaits.wlak] would do nothing. One that is meant has a key."""
    usual = (*names.STANDING_GAITS, "crouch", "standing")
    for name in table["gaits"]:
        if name not in (*usual, *table["keys"], *table["buttons"]) and (guess := names.nearest(name, usual)):
            raise ValueError(
                f"gaits.{name} has no key; did you mean gaits.{guess}? "
                f"For a new gait, add it under [keys], if only as {name} = []"
            )


def check_order(table: Table, section: str, low: str, high: str) -> None:
    values = table[section]
    if values[low] > values[high]:
        raise ValueError(f"{section}.{low} ({values[low]:g}) must not be above {section}.{high} ({values[high]:g})")


def check_curve(keys: Curve, where: str) -> None:
    if not 2 <= len(keys) <= MAX_CURVE_KEYS or any(len(key) not in (2, 3) for key in keys):
        raise ValueError(f"{where} must be 2 to {MAX_CURVE_KEYS} keys, each [time, value] or [time, value, slope]")
    if not all(abs(number) <= MAX_CURVE_NUMBER for key in keys for number in key):
        raise ValueError(f"{where} must hold numbers from {-MAX_CURVE_NUMBER:g} to {MAX_CURVE_NUMBER:g}")
    if any(second[0] - first[0] < MIN_KEY_SPACING for first, second in itertools.pairwise(keys)):
        raise ValueError(f"{where} must have its keys in rising order of time")


def checked_bindings(table: Table, section: str, known: tuple[str, ...]) -> Table:
    bindings = {}
    for action, typed in table[section].items():
        names.check_action(action, (*names.ACTIONS, *table["gaits"]), f"an action in [{section}]")
        bindings[action] = tuple(name for binding in typed for name in names.spelled_out(binding))
        for name in bindings[action]:
            names.check_word(name, known, f"{section}.{action}")
    return bindings
