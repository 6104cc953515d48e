"""Settings as nested dicts: checking each value against the schema, and listing them."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, get_args, get_origin, get_type_hints

import msgspec

from fpsgl.control.settings.names import check_word, nearest
from fpsgl.control.settings.schema import Curve, Names, Section, Tables, about

Table: TypeAlias = dict[str, Any]
Key: TypeAlias = tuple[str, ...]

EXPECTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    Names: "a list of names in quotes",
    Curve: "a list of keys, such as [[0, 0], [1, 1]]",
}


class Entry(NamedTuple):
    kind: Any
    meta: msgspec.Meta


class Field(NamedTuple):
    """One setting. Numbers have `low` and `high`; words have `choices`."""

    key: str
    value: Any
    description: str
    low: float | None
    high: float | None
    choices: tuple[str, ...]


def is_section(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Section)


def is_table(kind: Any) -> bool:
    return is_section(kind) or get_origin(kind) is dict


def choices(kind: Any) -> tuple[str, ...]:
    return get_args(kind) if get_origin(kind) is Literal else ()


def plain_entry(kind: Any) -> Entry:
    return Entry(kind, about(kind.__doc__ if is_section(kind) else ""))


@functools.cache
def section_entries(section: type[Section]) -> dict[str, Entry]:
    return {
        name: Entry(*get_args(hint)) if hasattr(hint, "__metadata__") else plain_entry(hint)
        for name, hint in get_type_hints(section, include_extras=True).items()
    }


def entries(kind: Any, table: Table) -> dict[str, Entry]:
    """What a table may hold: a section's fields, or whatever names the user chose."""
    return section_entries(kind) if is_section(kind) else dict.fromkeys(table, plain_entry(get_args(kind)[1]))


def walk(table: Table, kind: Any = Tables, key: Key = ()) -> Iterator[tuple[Key, Entry, Any]]:
    """Every table and value of complete settings, parents first, and a table's values before its tables as in TOML."""
    for name, entry in sorted(entries(kind, table).items(), key=lambda item: is_table(item[1].kind)):
        yield (*key, name), entry, table[name]
        if is_table(entry.kind):
            yield from walk(table[name], entry.kind, (*key, name))


def fields(table: Table) -> list[Field]:
    return [
        Field(".".join(key), value, meta.description or "", meta.ge, meta.le, choices(kind))
        for key, (kind, meta), value in walk(table)
        if not is_table(kind)
    ]


def checked(table: Any, base: Table, kind: Any = Tables, key: Key = ()) -> Table:
    """A copy of `table`, whose keys may be few, with each value of the schema's type. `base` informs suggestions."""
    if not isinstance(table, dict):
        raise ValueError(f"{'.'.join(key) or 'settings'} must be a table, not {table!r}")
    known, result = entries(kind, table), {}
    for name, value in table.items():
        if name not in known:
            raise ValueError(f"unknown setting {'.'.join((*key, name))}; {suggestion(key, name, known, base)}")
        if is_table(known[name].kind):
            result[name] = checked(value, base, known[name].kind, (*key, name))
        else:
            result[name] = checked_value(value, known[name], ".".join((*key, name)))
    return result


def suggestion(key: Key, name: str, siblings: dict[str, Entry], base: Table) -> str:
    paths = sorted((path for path, _, _ in walk(base) if path[:2] != ("gaits", "idle")), key=lambda p: p[0] != "gaits")
    everywhere = {path[-1]: path for path in reversed(paths)}
    candidates = everywhere | {sibling: (*key, sibling) for sibling in siblings}
    guess = name if name in candidates else nearest(name, siblings) or nearest(name, candidates)
    if name == "preset":
        return "preset goes at the top of the file, before any [table]"
    return f"did you mean {'.'.join(candidates[guess])}?" if guess else f"there are {', '.join(siblings)}"


def checked_value(value: Any, entry: Entry, key: str) -> Any:
    kind, meta = entry
    if words := choices(kind):
        value = value.lower() if isinstance(value, str) else value
        check_word(value, words, key)
        return value
    if kind == Names and isinstance(value, str):
        value = [value]
    limits = "" if meta.ge is None else f" from {meta.ge:g} to {meta.le:g}"
    problem = f"{key} must be {EXPECTED[kind]}{limits}, not {value!r}"
    try:
        result = msgspec.convert(value.item() if hasattr(value, "item") else value, kind)  # numpy's scalars too
    except msgspec.ValidationError:
        raise ValueError(problem) from None
    if limits and not meta.ge <= result <= meta.le:
        raise ValueError(problem)
    return result


def nested(key: Sequence[str], value: Any) -> Table:
    return {key[0]: nested(key[1:], value) if key[1:] else value}


def merged(base: Table, changes: Table) -> Table:
    return base | {
        name: merged(base.get(name, {}), value) if isinstance(value, dict) else value for name, value in changes.items()
    }
