"""Tells what the ground is made of from its material's name."""

import functools
import re
from collections.abc import Iterable

DEFAULT = "stone"
_WORDS = {
    "stone": "stone sandstone rock concrete brick marble plaster asphalt paving",
    "wood": "wood wooden plank board floorboard timber parquet oak hardwood crate",
    "metal": "metal metallic steel iron grate",
    "grass": "grass grassy lawn moss leaves carpet rug",
    "sand": "sand sandy gravel dirt soil snow",
    "water": "water puddle",
}
BUILT_IN = {word: surface for surface, words in _WORDS.items() for word in words.split()}

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=\D)|(?<=\D)(?=\d)")


def best_match(material: str, names: Iterable[str]) -> str | None:
    """The name whose words appear in the material's: the one with most words, and then the last to appear."""
    words = _spaced(material)
    found = [name for name in names if _spaced(name) in words]
    return max(found, key=lambda name: (len(_spaced(name).split()), words.rfind(_spaced(name))), default=None)


@functools.lru_cache(maxsize=1024)
def _spaced(name: str) -> str:
    """'OakPlanks_02' gives ' oak plank 02 '."""
    words = (word.casefold() for word in _WORD_BREAK.split(name) if word)
    return f" {' '.join(word.removesuffix('s') or word for word in words)} "
