"""Primitives packed by KHR_draco_mesh_compression."""

import numpy as np

from fpsgl.formats.gltf.container import Container
from fpsgl.formats.gltf.schema import Draco
from fpsgl.scene.values import Array


def unpack(container: Container, packing: Draco) -> tuple[dict[str, Array], Array | None]:
    """Attributes by name, and indices unless it is a point cloud."""
    import DracoPy

    source, data = container.source, bytes(container.view(packing.buffer_view))
    try:
        mesh = DracoPy.decode(data)
        attributes = {name: mesh.get_attribute_by_unique_id(key)["data"] for name, key in packing.attributes.items()}
        attributes = {name: values.reshape(len(values), -1) for name, values in attributes.items()}
        indices = np.asarray(mesh.faces, np.uint32).reshape(-1) if isinstance(mesh, DracoPy.DracoMesh) else None
    except Exception as error:  # DracoPy's share no base
        raise source.error(f"the Draco data in buffer view {packing.buffer_view} is damaged: {error}") from None
    return attributes, indices
