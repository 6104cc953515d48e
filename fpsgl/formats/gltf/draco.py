"""Primitives packed by KHR_draco_mesh_compression."""

import io
import struct

import numpy as np

from fpsgl.formats.gltf.container import Container
from fpsgl.formats.gltf.schema import Draco
from fpsgl.scene.values import Array

HEADER = struct.Struct("<5xBBBBH")  # version, geometry, method, flags
HAS_METADATA = 0x8000
SLACK = 2  # encoders drop and split a few elements, so the accessors' counts may be a little out


def unpack(container: Container, packing: Draco, declared: int) -> tuple[dict[str, Array], Array | None]:
    """Attributes by name, and indices unless it is a point cloud. `declared` is the accessors' larger count."""
    import DracoPy

    context, data = container.context, bytes(container.view(packing.buffer_view))
    try:
        if _claimed_count(io.BytesIO(data)) > SLACK * declared:
            raise ValueError("it is far larger than its accessors say")
        mesh = DracoPy.decode(data)
        attributes = {name: mesh.get_attribute_by_unique_id(key)["data"] for name, key in packing.attributes.items()}
        attributes = {name: values.reshape(len(values), -1) for name, values in attributes.items()}
        indices = np.asarray(mesh.faces, np.uint32).reshape(-1) if isinstance(mesh, DracoPy.DracoMesh) else None
    except Exception as error:  # DracoPy's share no base
        raise context.error(f"the Draco data in buffer view {packing.buffer_view} is damaged: {error}") from None
    return attributes, indices


def _claimed_count(stream: io.BytesIO) -> int:
    """Of vertices or faces, whichever is more. The decoder allocates by it, so it must be within what was checked."""
    major, minor, is_mesh, edgebreaker, flags = HEADER.unpack(stream.read(HEADER.size))
    if (major, minor) < (2, 2):
        raise ValueError(f"glTF needs Draco 2.2, and this is {major}.{minor}")
    if flags & HAS_METADATA:
        for _ in range(_varint(stream)):
            _varint(stream)
            _skip_metadata(stream)
        _skip_metadata(stream)
    if not is_mesh:
        return int.from_bytes(stream.read(4), "little")
    stream.read(1 if edgebreaker else 0)
    return max(_varint(stream), _varint(stream))


def _skip_metadata(stream: io.BytesIO) -> None:
    for _ in range(_varint(stream)):
        stream.read(stream.read(1)[0])
        stream.read(_varint(stream))
    for _ in range(_varint(stream)):
        stream.read(stream.read(1)[0])
        _skip_metadata(stream)


def _varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 35, 7):
        byte = stream.read(1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value
