"""Every colour of the kit. The land is green, rust and violet; gold is to take, red is the way, and purple hurts."""

from typing import Any

from tools.playground.palette import Finish

# Keywords of `Glb.material`. Footsteps are chosen by the words in these names.
MATERIALS: dict[str, dict[str, Any]] = {
    "grass": {},
    "rock": {"emissive": (0.16, 0.13, 0.2)},  # undersides would have little light of their own
    "stone": {},
    "sand": {},
    "wood": {"roughness": 0.7},
    "leaves": {"emissive": (0.1, 0.16, 0.08)},
    "petals": {"emissive": (0.34, 0.2, 0.22)},
    "cloth": {"emissive": (0.25, 0.08, 0.06)},
    "cloud": {"color": (0.8, 0.8, 0.76), "emissive": (0.72, 0.73, 0.78), "roughness": 1},
    "gold": {"metallic": 0.6, "roughness": 0.3, "emissive": (0.6, 0.4, 0.04)},
    "steel": {"metallic": 0.2, "roughness": 0.35, "emissive": (0.5, 0.5, 0.48)},
    "jelly": {"roughness": 0.2, "emissive": (0.22, 0.08, 0.3)},
    "water": {"roughness": 0.12, "emissive": (0.02, 0.22, 0.3), "opacity": 0.36},
}


def tones(material: str, low: str, high: str) -> tuple[Finish, Finish]:
    return Finish(material, low), Finish(material, high)


TURF, TURF_EDGE = tones("grass", "#6fb04a", "#9acb55"), tones("grass", "#3f8a48", "#62a848")
EARTH, CRAG = tones("rock", "#b86a4c", "#dd9a62"), tones("rock", "#5c5490", "#a9736f")
BOULDER = tones("stone", "#8d8aa3", "#cfc8c8")
MASONRY = [Finish("stone", color) for color in ("#d0a884", "#e2bf96", "#f0d5a8", "#fbe8c0")]
POOL_BED, BEACH = tones("sand", "#1f78b0", "#8fd8c8"), tones("sand", "#ecd6a4", "#f5e4b8")
LEAVES, BLOSSOM = tones("leaves", "#2f7d55", "#8cc653"), tones("petals", "#dd6a9a", "#ffc4d4")
PLANKS, BARK = tones("wood", "#c88d50", "#e6b672"), Finish("wood", "#7d533f")
RED, CREAM, BANNER = Finish("wood", "#dc4a3d"), Finish("wood", "#fbf3e2"), Finish("cloth", "#ee4b3c")
FLOWERS = [Finish("petals", color) for color in ("#ffffff", "#ffd94a", "#ff8fb0")]
GOLD, PALE_GOLD, STEEL = Finish("gold", "#ffb81f"), Finish("gold", "#ffe680"), Finish("steel", "#f4f1ea")
JELLY, EYE, PUPIL = Finish("jelly", "#9a52e0"), Finish("cloud", "#ffffff"), Finish("wood", "#1c1530")
CLOUD, WATER = Finish("cloud", "#ffffff"), Finish("water", "#12b0d0")
