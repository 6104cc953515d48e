"""Buffer views packed by EXT_meshopt_compression or KHR_meshopt_compression."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fpsgl.formats.gltf.schema import Meshopt
from fpsgl.formats.limits import ARRAY_BYTES
from fpsgl.formats.source import Source

# The decoder trusts its arguments, so whatever the specification rules out is refused first.
ANY_STRIDE = range(4, 257, 4)
STRIDES = {"NONE": ANY_STRIDE, "EXPONENTIAL": ANY_STRIDE, "OCTAHEDRAL": (4, 8), "COLOR": (4, 8), "QUATERNION": (8,)}
BEST_RATIO = 1024  # a run of 256 equal elements takes at least 2 bits for each byte of the stride


def unpack(source: Source, packing: Meshopt, data: memoryview) -> memoryview:
    import meshoptimizer

    count, stride = packing.count, packing.byte_stride
    allowed = STRIDES[packing.filter] if packing.mode == "ATTRIBUTES" else (2, 4)
    source.spend(ARRAY_BYTES, count * stride)
    try:
        if stride not in allowed or (packing.mode == "TRIANGLES" and count % 3):
            raise ValueError(f"{packing.mode} cannot have a stride of {stride} and a count of {count}")
        if not 0 < count * stride <= len(data) * BEST_RATIO:
            raise ValueError(f"{len(data)} bytes cannot hold {count} elements")
        if packing.mode == "ATTRIBUTES":
            values = meshoptimizer.decode_vertex_buffer(count, stride, data).reshape(-1).view(np.uint8)
        else:
            lists = packing.mode == "TRIANGLES"
            decode = meshoptimizer.decode_index_buffer if lists else meshoptimizer.decode_index_sequence
            return memoryview(decode(count, 4, data).astype(f"<u{stride}").view(np.uint8))
    except (ValueError, RuntimeError) as error:
        raise source.error(f"its meshopt data is damaged: {error}") from None
    match packing.filter:
        case "OCTAHEDRAL":
            values = meshoptimizer.decode_filter_oct(values, count, stride)
        case "QUATERNION":
            values = meshoptimizer.decode_filter_quat(values, count, stride)
        case "EXPONENTIAL":
            values = meshoptimizer.decode_filter_exp(values, count, stride)
        case "COLOR":
            values = _unfilter_colors(values, stride // 4)
    return memoryview(values)


def _unfilter_colors(data: NDArray[np.uint8], size: int) -> NDArray[Any]:
    """YCoCg with K bits a component, where the highest set bit of alpha gives K, to RGBA."""
    luma, _, _, marked = data.view(f"<u{size}").reshape(-1, 4).T.astype(np.int32)
    _, orange, green, _ = data.view(f"<i{size}").reshape(-1, 4).T.astype(np.int32)
    full = np.maximum((1 << np.frexp(marked)[1]) - 1, 1)
    alpha = (marked << 1) & full | marked & 1
    colors = np.stack([luma + orange - green, luma + green, luma - orange - green, alpha], axis=1) / full[:, None]
    return np.asarray(np.rint(colors.clip(0, 1) * (256**size - 1)), f"<u{size}").reshape(-1).view(np.uint8)
