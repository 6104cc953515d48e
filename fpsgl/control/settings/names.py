"""The words that settings may use, and the error for a word that is none of them."""

import difflib
import string
from collections.abc import Collection

PRESETS = ("default", "classic", "shooter", "adventure", "orbit", "platformer")
STANDING_GAITS = ("idle", "walk", "run")

ACTIONS = (
    *("forward", "back", "left", "right", "jump", "respawn", "fly", "view"),
    *("debug", "panel", "help", "fullscreen", "screenshot", "free_cursor"),
)
CLIP_ROLES = (
    *("idle", "walk", "jog", "run", "sprint", "crouch_idle", "crouch_walk", "low_idle", "low_walk"),
    *("jump", "fall", "land", "climb", "tread", "swim", "mantle"),
)

# GLFW's names, in lower case.
MODIFIERS = ("shift", "control", "alt", "super")
KEY_NAMES = (
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 26)),
    *(f"{side}_{key}" for key in (*MODIFIERS, "bracket") for side in ("left", "right")),
    *(f"kp_{key}" for key in (*string.digits, "decimal", "divide", "multiply", "subtract", "add", "enter", "equal")),
    *(f"mouse_{button}" for button in ("left", "right", "middle", "4", "5")),
    *("up", "down", "left", "right", "page_up", "page_down", "home", "end", "insert", "delete"),
    *("space", "escape", "enter", "tab", "backspace", "caps_lock", "scroll_lock", "num_lock", "print_screen", "pause"),
    *("menu", "apostrophe", "comma", "minus", "period", "slash", "semicolon", "equal", "backslash", "grave_accent"),
)
BUTTON_NAMES = (
    *("a", "b", "x", "y", "back", "start", "guide"),
    *(f"{side}_{button}" for button in ("bumper", "trigger", "thumb") for side in ("left", "right")),
    *(f"dpad_{way}" for way in ("up", "down", "left", "right")),
)


def spelled_out(binding: str) -> tuple[str, ...]:
    """The names that a key typed as "Left Ctrl" or "shift" stands for."""
    name = "_".join(binding.lower().replace("-", " ").split()).replace("ctrl", "control") or binding
    name = {"esc": "escape", "return": "enter"}.get(name, name)
    return (f"left_{name}", f"right_{name}") if name in MODIFIERS else (name,)


def nearest(word: str, known: Collection[str]) -> str | None:
    return next(iter(difflib.get_close_matches(word.lower(), known, n=1)), None)


def check_action(name: str, known: Collection[str], where: str) -> None:
    """Any name is an action of the user's, unless it looks like a slip for a known one: Jump, jmup or forwards."""
    if name in known:
        return
    typed = name.lower()
    for word in known:
        shorter, longer = sorted((typed, word), key=len)
        drops_one = len(shorter) > 3 and any(longer[:i] + longer[i + 1 :] == shorter for i in range(1, len(longer)))
        if drops_one or (typed[:1] == word[:1] and sorted(typed) == sorted(word)):
            raise ValueError(f"{where} cannot be {name!r}; did you mean {word!r}?")
    if not name.isidentifier():
        raise ValueError(f"{where} cannot be {name!r}; use letters, digits and _")


def check_word(word: object, known: Collection[str], where: str) -> None:
    if not isinstance(word, str) or word not in known:
        guess = nearest(str(word), known)
        hint = f"did you mean {guess!r}?" if guess else f"it can be {', '.join(known)}"
        raise ValueError(f"{where} cannot be {word!r}; {hint}")
