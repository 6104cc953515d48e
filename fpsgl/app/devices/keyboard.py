"""glfw's keys, and what the layout in use calls them."""

import glfw

KEYS: dict[int, str] = {
    code: name.removeprefix("KEY_").lower()
    for name, code in vars(glfw).items()
    if name.startswith("KEY_") and name not in ("KEY_UNKNOWN", "KEY_LAST")
}
# Digits keep their names: AZERTY's top row types & and é, but players call those keys 1 and 2.
CHARACTER_KEYS = {
    name: code for code, name in KEYS.items() if glfw.KEY_SPACE < code <= glfw.KEY_WORLD_2 and not name.isdigit()
}
LAST_LATIN_1 = "\xff"


def printed_name(name: str) -> str:
    """What the layout in use calls a key: "z" for "w" on AZERTY. Needs an open window.

    Keyboards for other scripts carry the US letters as well, and those are what the font has.
    """
    typed = glfw.get_key_name(CHARACTER_KEYS[name], 0) if name in CHARACTER_KEYS else None
    return typed.lower() if typed and typed.isprintable() and max(typed) <= LAST_LATIN_1 else name
