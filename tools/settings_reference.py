"""Rewrites the reference in docs/settings.md from the schema and the presets: python -m tools.settings_reference"""

import json
from pathlib import Path

from fpsgl.control import PRESETS, load_settings
from fpsgl.control.settings import tree
from fpsgl.control.settings.files import described
from fpsgl.control.settings.model import as_table
from fpsgl.control.settings.schema import Gait

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
HEADING = "## Reference\n"


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def head(*cells: str) -> list[str]:
    return [row(*cells), "|" + "---|" * len(cells)]


def reference() -> str:
    presets = [{key: value for key, _, value in tree.walk(as_table(load_settings(name)))} for name in PRESETS]

    def values(key: tree.Key) -> list[str]:
        default, *others = (f"`{json.dumps(preset[key])}`" for preset in presets)
        return [default, *("" if other == default else other for other in others)]

    lines = ["", "An empty cell means the same as `default`."]
    for name, section in tree.section_entries(tree.Tables).items():
        if not tree.is_table(section.kind):
            continue
        lines += ["", f"### [{name}]", "", section.meta.description or str(Gait.__doc__), ""]
        inside = [key for key in presets[0] if key[0] == name and len(key) > 1]
        if name == "gaits":
            lines += head("Key", "Meaning")
            lines += [row(f"`{key}`", described(entry)) for key, entry in tree.section_entries(Gait).items()]
            lines += ["", *head("Key", *PRESETS)]
            lines += [row(f"`{key[1]}.{key[2]}`", *values(key)) for key in inside if len(key) == 3]
        elif tree.is_section(section.kind):
            meanings = tree.section_entries(section.kind)
            lines += head("Key", "Meaning", *PRESETS)
            lines += [row(f"`{key[1]}`", described(meanings[key[1]]), *values(key)) for key in inside]
        else:
            lines += [*head("Action", "Every preset"), *(row(f"`{key[1]}`", values(key)[0]) for key in inside)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text("utf-8").partition(HEADING)[0] + HEADING + reference(), "utf-8")
