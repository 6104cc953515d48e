"""Every colour of the island. White and sand make the place, blue marks the way, and saffron moves."""

from typing import NamedTuple


class Finish(NamedTuple):
    material: str
    color: str  # multiplies the material's texture


WHITEWASH = Finish("plaster", "#f3f5fa")
PEACH = Finish("plaster", "#f2c9a4")
COBALT = Finish("plaster", "#2a62b8")
SKY = Finish("plaster", "#86b9de")
NIGHT = Finish("plaster", "#1c3560")
TEAL = Finish("plaster", "#35a39b")
SAGE = Finish("plaster", "#8cbf83")
OCHRE = Finish("plaster", "#efbd56")
APRICOT = Finish("plaster", "#e98a52")
TERRACOTTA = Finish("plaster", "#cc5540")
TREAD = Finish("plaster", "#d9ccb8")

PAVING = Finish("stone", "#dbcdb8")
BRICK = Finish("stone", "#cf8f6c")
POOL = Finish("pool water", "#55c7cb")
LAWN = Finish("grass", "#8fac52")
SAND = Finish("sand", "#ecd6a4")
CLIFF = Finish("rock", "#d2b694")
WET_CLIFF = Finish("rock", "#8f7866")
BED = Finish("grass", "#7c9c4c")
CLAY = Finish("rock", "#c8714a")
SCRUB = Finish("rock", "#5f8a5c")
THATCH = Finish("wood", "#c99a55")

PINE_BOARD = Finish("wood", "#dcab6c")
TIMBER = Finish("wood", "#a87545")
BARK = Finish("wood", "#7d5b44")
SHUTTER = Finish("wood", "#2f6fc4")

SAFFRON = Finish("painted metal", "#f4b223")
IVORY = Finish("painted metal", "#f6f1e7")
NAVY = Finish("painted metal", "#24509b")
CORAL = Finish("painted metal", "#dd5a43")
AQUA = Finish("painted metal", "#35a39b")
FRUIT = Finish("leaves", "#ff9a24")
LAMP = Finish("lamp", "#ffe9b0")
LANTERN = Finish("lantern glass", "#ffe9b0")
LETTERING = Finish("sign", "#ffffff")
SEA = Finish("sea", "#ffffff")

# Foliage, from its shaded underside to its sunlit top.
CYPRESS = Finish("leaves", "#38623f"), Finish("leaves", "#6a964e")
CANOPY = Finish("leaves", "#467445"), Finish("leaves", "#86ab52")
BLOSSOM = Finish("petals", "#c92f80"), Finish("petals", "#ff86bb")
LAVENDER = Finish("leaves", "#5d7f63"), Finish("leaves", "#a48fdc")

# The sea's colour by metres from the shore.
SEA_DEPTHS = {
    -1.0: "#ffffff",
    0.25: "#f2fbf8",
    0.7: "#92e0d3",
    4: "#4cc6c6",
    14: "#2b9fc0",
    45: "#1f74b0",
    200: "#1c62a4",
    1500: "#1c62a4",
}
SUNLIGHT = (1.0, 0.94, 0.82)
