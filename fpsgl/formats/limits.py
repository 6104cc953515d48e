"""The most that one file may ask for. Each is checked before the memory is allocated."""

from typing import NamedTuple


class Limit(NamedTuple):
    most: int
    of: str


FILE_BYTES = Limit(2**32, "bytes in one file")
ARRAY_BYTES = Limit(2**32, "bytes of unpacked arrays")
TRIANGLES = Limit(50_000_000, "triangles, counting every instance")
VERTICES = Limit(150_000_000, "vertices, counting every instance")
NODES = Limit(1_000_000, "nodes and instances")
PARTS = Limit(2_000_000, "mesh parts, counting every node that draws one")
KEY_NUMBERS = Limit(50_000_000, "numbers in animation keys")
NODE_DEPTH = Limit(256, "levels of nested nodes")
POLYGON_CORNERS = Limit(20_000, "corners in one face")
IMAGE_PIXELS = Limit(16_384 * 8_192, "pixels in one image")
ALL_PIXELS = Limit(2**31, "pixels in all images")
MAGNITUDE = 1e30  # the largest number, which leaves float32 some room
