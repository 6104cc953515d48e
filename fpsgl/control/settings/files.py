"""Reading and writing settings as TOML."""

import errno
import functools
import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path

import msgspec
import tomli_w

from fpsgl.control.settings import names, tree
from fpsgl.control.settings.model import SOUNDS, Settings, as_table, overlaid, settings_from
from fpsgl.control.settings.schema import BUILT_IN
from fpsgl.control.settings.tree import Table
from fpsgl.errors import LoadError
from fpsgl.files import ASSETS, write_atomically
from fpsgl.text import decode_text

VERSION = 1
MAX_FILE_BYTES = 1 << 20


def load_settings(source: str | os.PathLike[str] = "default") -> Settings:
    """A preset by its name, or a TOML file that overrides one."""
    if isinstance(source, str) and source.lower() in names.PRESETS:
        return from_table({"preset": source})
    path = Path(source)
    table = read_toml(path)
    try:
        settings = from_table(table)
    except ValueError as error:
        raise LoadError(path, str(error)) from None
    folder = path.absolute().parent
    return with_clip_paths(settings, lambda clip: os.path.normpath(folder / clip.replace("\\", "/")))


def from_table(table: Table) -> Settings:
    """Settings from a parsed file: the preset that it names, with its changes."""
    changes = dict(table)
    version, preset = changes.pop("version", VERSION), str(changes.pop("preset", "default")).lower()
    if version != VERSION:
        raise ValueError(f"version is {version!r}, and this fpsgl reads version {VERSION} of the settings format")
    names.check_word(preset, names.PRESETS, "preset")
    return settings_from(preset_table(preset), with_room_to_look(preset, changes))


def with_room_to_look(preset: str, changes: Table) -> Table:
    """Version 1 files were written against an `adventure` that looked 75 degrees up, and may count on that."""
    look = changes.get("look")
    lowest = look.get("min_pitch") if preset == "adventure" and isinstance(look, dict) else None
    if isinstance(lowest, int | float) and lowest > preset_table(preset)["look"]["max_pitch"]:
        return tree.merged({"look": {"max_pitch": 75.0}}, changes)
    return changes


@functools.cache
def preset_table(name: str) -> Table:
    table = tomllib.loads((ASSETS / "presets" / f"{name}.toml").read_text("utf-8"))
    return table if name == "default" else overlaid(preset_table("default"), table)


def read_toml(path: Path) -> Table:
    try:
        if not path.exists():
            guess = names.nearest(str(path), names.PRESETS)
            hint = f"did you mean {guess}?" if guess else f"the presets are {', '.join(names.PRESETS)}"
            raise LoadError(path, f"no such file or preset; {hint}")
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise LoadError(path, "settings must be a TOML file of at most 1 MiB")
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise LoadError(path, error.strerror or "cannot be read") from None
    lines = re.split(r"\r\n?|\n", text.rstrip())
    try:
        return tomllib.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        raise LoadError(path, f"not valid TOML: {error}: {lines[int(place[1]) - 1 if place else -1][:80]!r}") from None


def with_clip_paths(settings: Settings, convert: Callable[[str], str]) -> Settings:
    def converted(clips: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(clip if clip == BUILT_IN else convert(clip) for clip in clips)

    sounds = {sound: converted(getattr(settings.audio, sound)) for sound in SOUNDS}
    surfaces = {name: converted(clips) for name, clips in settings.audio.surfaces.items()}
    audio = msgspec.structs.replace(settings.audio, surfaces=surfaces, **sounds)
    animation = msgspec.structs.replace(settings.animation, files=converted(settings.animation.files))
    return msgspec.structs.replace(settings, audio=audio, animation=animation)


def settings_toml(settings: Settings) -> str:
    """A complete settings file, with a comment on every value."""
    lines = ["# Settings for fpsgl. Delete whatever you leave as it is.", f"version = {VERSION}"]
    for key, entry, value in tree.walk(as_table(settings)):
        if key == ("gaits",):
            continue
        # The gaits all have the same fields, so the first one's comments serve for the rest.
        comment = "" if key[0] == "gaits" and key[1] != "idle" else described(entry)
        if tree.is_table(entry.kind):
            lines += ["", *([f"# {comment}"] if comment else []), table_header(key)]
        else:
            assignment = on_one_line(tomli_w.dumps({key[-1]: value}, indent=0))
            lines.append(f"{assignment:<30}  # {comment}" if comment else assignment)
    return "\n".join(lines) + "\n"


def settings_bytes(settings: Settings) -> bytes:
    try:
        return settings_toml(settings).encode()
    except UnicodeEncodeError:
        raise OSError(errno.EILSEQ, "TOML cannot hold the path of a sound that is not UTF-8; rename it") from None


def on_one_line(toml: str) -> str:
    """tomli-w gives each item of a list a line. It escapes the line breaks in strings, so those are safe."""
    return toml.replace(",\n]", "]").replace("[\n", "[").replace("\n", " ").strip()


def table_header(key: tree.Key) -> str:
    return tomli_w.dumps(tree.nested(key, {})).strip()


def described(entry: tree.Entry) -> str:
    kind, meta = entry
    allowed = ", ".join(tree.choices(kind)) if meta.ge is None else f"{meta.ge:g} to {meta.le:g}"
    return f"{meta.description} ({allowed})" if allowed else meta.description or ""


def save_settings(settings: Settings, path: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Writes the whole file or nothing. Raises FileExistsError if it exists, unless `overwrite`."""
    target = Path(path).resolve()

    def relative(clip: str) -> str:
        full = Path(clip).resolve()
        return (full.relative_to(target.parent) if full.is_relative_to(target.parent) else full).as_posix()

    write_atomically(target, settings_bytes(with_clip_paths(settings, relative)), overwrite)
