"""The most that one file may ask for. Each is checked before the memory is allocated."""

from typing import NamedTuple


class Limit(NamedTuple):
    most: int
    of: str
    # Real files store what they hold, less compression and reuse. So a small one may ask for less than `most`:
    base: int | None = None  # this much,
    per_byte: int = 0  # and this much more for each byte of its files


FILE_BYTES = Limit(2**32, "bytes in one file")
READ_BYTES = Limit(2**36, "bytes read, counting a file each time that it is named", 2**28, 16)
ARRAY_BYTES = Limit(2**32, "bytes of unpacked arrays", 2**25, 512)
TRIANGLES = Limit(50_000_000, "triangles, counting every instance", 1_000_000, 200)
VERTICES = Limit(150_000_000, "vertices, counting every instance", 3_000_000, 600)
NODES = Limit(1_000_000, "nodes and instances", 50_000, 10)
PARTS = Limit(2_000_000, "mesh parts, counting every node that draws one", 20_000, 1)
KEY_NUMBERS = Limit(50_000_000, "numbers in animation keys", 1_000_000, 100)
UNSTORED = Limit(100_000, "positions, indices, instances and key times that have no data")
REPEATS = Limit(100, "copies of one primitive in a mesh")
NODE_DEPTH = Limit(256, "levels of nested nodes")
POLYGON_CORNERS = Limit(20_000, "corners in one face")
IMAGE_PIXELS = Limit(16_384 * 8_192, "pixels in one image")
ALL_PIXELS = Limit(2**31, "pixels in all images")
MAGNITUDE = 1e30  # the largest number, which leaves float32 some room
