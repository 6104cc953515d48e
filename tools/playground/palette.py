"""Every colour of the island. White and sand make the place, blue marks the way, and saffron moves."""

from typing import NamedTuple


class Finish(NamedTuple):
    material: str
    color: str  # multiplies the material's texture


WHITEWASH = Finish("plaster", "#f6f1e7")
PEACH = Finish("plaster", "#f2c9a4")
COBALT = Finish("plaster", "#2a62b8")
SKY = Finish("plaster", "#86b9de")
NIGHT = Finish("plaster", "#1c3560")
TEAL = Finish("plaster", "#35a39b")
SAGE = Finish("plaster", "#8cbf83")
OCHRE = Finish("plaster", "#efbd56")
APRICOT = Finish("plaster", "#e98a52")
TERRACOTTA = Finish("plaster", "#cc5540")
TREAD = Finish("plaster", "#dfcfb2")

PAVING = Finish("stone", "#e2d2b6")
BRICK = Finish("stone", "#cf8f6c")
POOL = Finish("pool water", "#55c7cb")
LAWN = Finish("grass", "#8aa650")
SAND = Finish("sand", "#ecd6a4")
CLIFF = Finish("rock", "#bd9a78")
SOIL = Finish("rock", "#5b4634")
CLAY = Finish("rock", "#c8714a")
FAR_HILLS = Finish("rock", "#8d9a80")

PINE_BOARD = Finish("wood", "#dcab6c")
TIMBER = Finish("wood", "#a87545")
BARK = Finish("wood", "#7d5b44")
SHUTTER = Finish("wood", "#2f6fc4")

SAFFRON = Finish("painted metal", "#f4b223")
IVORY = Finish("painted metal", "#f6f1e7")
NAVY = Finish("painted metal", "#24509b")
CORAL = Finish("painted metal", "#dd5a43")
AQUA = Finish("painted metal", "#35a39b")
LAMP = Finish("lamp", "#ffe9b0")
LETTERING = Finish("sign", "#ffffff")
SEA = Finish("sea", "#ffffff")

# Foliage, from its shaded underside to its sunlit top.
CYPRESS = Finish("leaves", "#2c5238"), Finish("leaves", "#5b8748")
CANOPY = Finish("leaves", "#356240"), Finish("leaves", "#86ab52")
BLOSSOM = Finish("leaves", "#a8246b"), Finish("leaves", "#f56aa6")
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
SUNLIGHT = (1.0, 0.95, 0.86)
