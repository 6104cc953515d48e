"""Buffer views packed by EXT_meshopt_compression or KHR_meshopt_compression."""

from fpsgl._core import decode_meshopt
from fpsgl.formats.gltf.schema import Meshopt
from fpsgl.formats.limits import ARRAY_BYTES
from fpsgl.formats.source import Source


def unpack(source: Source, packing: Meshopt, data: memoryview) -> memoryview:
    source.spend(ARRAY_BYTES, packing.count * packing.byte_stride)
    try:
        return decode_meshopt(data, packing.count, packing.byte_stride, packing.mode, packing.filter).data
    except ValueError as error:
        raise source.error(f"its meshopt data is damaged: {error}") from None
