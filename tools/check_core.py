"""Checks that each file of the core declares exactly what it uses, and that its folders form layers.

A .pxd is a header-only module, and the compiler holds it to its cimports. The .pxi files of api/ define Python classes,
so they are included into one namespace, and name what they take from each other in `# Uses` comments.
`python -m tools.check_core --fix` rewrites the declarations.
"""

import graphlib
import re
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

CORE = Path(__file__).parent.parent / "fpsgl" / "core"
# Lowest first. A folder may use only those before it.
LAYERS = (
    "common",
    "geometry",
    "space",
    "mover",
    "props",
    "crowds",
    "control",
    "cameras",
    "navigation",
    "skeletal",
    "rendering",
    "codecs",
    "lighting",
    "sensors",
    "pixels",
    "api",
)
WIDTH = 120

DECLARATIONS = re.compile(r"^(from fpsgl\.core[\w.]* cimport (\([^)]*\)|.*)|# Uses .*(\n#     .*)*)\n", re.M)
NOT_CODE = re.compile(r'""".*?"""|(?<!f)"[^"\n]*"|#[^\n]*', re.S)
DEFINITIONS = (
    r"^c(?:def|typedef) (?:struct|class|enum) (\w+)",
    r"^(?:cdef|def) [^=(\n]*?(\w+)\(",
    r"^ctypedef \w+ (\w+) *$",
    r"^(?:cdef [\w ]+ )?(\w+) = ",
)


def blocks(code: str, opening: str) -> list[str]:
    return re.findall(rf"^cdef {opening}.*:\s*\n((?:(?:    .*)?\n)+)", code, re.M)


def defined(code: str) -> set[str]:
    names = {name for pattern in DEFINITIONS for name in re.findall(pattern, code, re.M)}
    for block in blocks(code, "enum"):
        names.update(re.findall(r"(?:^ +|, )([A-Z]\w*)", block, re.M))
    for block in blocks(code, "extern"):
        names.update(re.findall(r"^    \w[\w *]* (\w+)(?:[(:]| *$)", block, re.M))
    return names


def used(code: str) -> set[str]:
    """Calls, and the names of types and constants. Any other word in lower case is a variable."""
    code = re.sub(r"^ +(?:cdef [^=(\n]*|def )\w+\(self", "", code, flags=re.M)
    return set(re.findall(r"(?<![\w.])(?:[a-z]\w*(?=\()|_?[A-Z]\w*|\w+_t\b|f4\b)", code))


def layer(path: Path) -> str:
    return path.relative_to(CORE).parts[0]


def declarations(path: Path, needs: dict[Path, set[str]]) -> str:
    """Another folder is named as a whole, and a file of the same folder by itself."""
    groups: dict[str, set[str]] = defaultdict(set)
    for source in sorted(needs, key=lambda source: (LAYERS.index(layer(source)), source.suffix, source.stem)):
        module = layer(source) if layer(source) != layer(path) else f"{layer(source)}.{source.stem}"
        groups["" if source.suffix == ".pxi" else module] |= {source.stem} if source.suffix == ".pxi" else needs[source]
    lines = []
    for module, names in groups.items():
        start, listed = f"from fpsgl.core.{module} cimport " if module else "# Uses ", ", ".join(sorted(names))
        if module and len(start + listed) > WIDTH:
            listed = f"({listed})"
        lines += textwrap.wrap(start + listed, WIDTH, subsequent_indent=" " * (len(start) + 1) if module else "#     ")
    return "".join(f"{line}\n" for line in lines)


def main() -> int:
    files = sorted(path for path in CORE.rglob("*.px[di]") if path.stem != "__init__")
    texts = {path: path.read_text(encoding="utf-8") for path in files}
    codes = {path: NOT_CODE.sub("", DECLARATIONS.sub("", text)) for path, text in texts.items()}
    problems, homes, graph = [], {}, {}
    for path, code in codes.items():
        names = defined(code)
        if path.stem == "runtime":
            names.update(*(line.split(", ") for line in re.findall(r"cimport (.*)", code)))
        problems += [f"{path}: {name} is defined in {homes[name].name} too" for name in names & homes.keys()]
        homes |= dict.fromkeys(names, path)
    for path, code in codes.items():
        needs = defaultdict(set)
        for name in used(code) & homes.keys():
            if homes[name] != path:
                needs[homes[name]].add(name)
        graph[path] = [source for source in needs if source.suffix == ".pxd"]
        for source, names in needs.items():
            if LAYERS.index(layer(source)) > LAYERS.index(layer(path)):
                problems.append(f"{path}: {', '.join(sorted(names))} must not come from the higher {layer(source)}/")
        if re.search(r'const double \w+ "[^."e]*"', texts[path]):
            problems.append(f"{path}: a double constant needs a decimal point, or C takes it for an integer")
        wanted = declarations(path, needs)
        if wanted == "".join(match[0] for match in DECLARATIONS.finditer(texts[path])):
            continue
        if "--fix" in sys.argv:
            heading, _, rest = DECLARATIONS.sub("", texts[path]).partition("\n\n")
            rest = rest.lstrip("\n")
            gap = "\n\n" if re.match(r"@|def |cdef (?!enum|extern|struct)[^=\n]*[(:]", rest) else "\n"
            path.write_text(f"{heading}\n{wanted and chr(10)}{wanted}{gap}{rest}", encoding="utf-8")
        else:
            problems.append(f"{path}: its declarations should be, as --fix would write them:\n{wanted}")
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        problems.append(f"these files use each other in a circle: {', '.join(path.name for path in error.args[1])}")
    print(*problems or [f"{len(files)} files of the core declare what they use, in {len(LAYERS)} layers"], sep="\n")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
