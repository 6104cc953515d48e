# A mesh and its tree, built once and shared by many colliders.

from fpsgl.core.common cimport Pose, memset, uint32_t
from fpsgl.core.geometry cimport Leaf, Mesh, free_mesh
from fpsgl.core.space cimport MAX_COORDINATE, bounding_radius
# Uses arguments, collider, platform, saving, world

cdef const double MIN_INSTANCE_SCALE = 1e-3
cdef const double MAX_INSTANCE_SCALE = 1e3


@cython.final
cdef class TriangleMesh:
    """[N, 3] vertices and [M, 3] indices with their BVH, for `World.add_instance`. It never changes."""
    cdef Mesh mesh
    cdef uint32_t checksum

    def __init__(self, vertices, triangles):
        cdef Mesh mesh
        memset(&mesh, 0, sizeof(Mesh))
        try:
            read_mesh(vertices, triangles, &mesh)
            self.adopt(&mesh)
        finally:
            free_mesh(&mesh)

    def __dealloc__(self):
        free_mesh(&self.mesh)

    cdef int adopt(self, Mesh* mesh) except -1:
        if self.mesh.leaves != NULL:
            raise TypeError("a TriangleMesh never changes; make a new one")
        self.mesh, mesh[0] = mesh[0], self.mesh
        self.checksum = zlib.crc32((<char*>self.mesh.leaves)[:self.mesh.leaf_count * sizeof(Leaf)])
        return 0

    def __reduce__(self):
        return unpickle_triangle_mesh, (pack_mesh(&self.mesh),)


def unpickle_triangle_mesh(packed):
    cdef TriangleMesh shared = TriangleMesh.__new__(TriangleMesh)
    unpack_mesh(packed, &shared.mesh)
    return shared


cdef Collider new_instance(World world, TriangleMesh shared, Pose pose, double scale, bint kinematic, uint32_t layer):
    cdef StaticMesh solid
    cdef Platform platform
    if shared.mesh.leaves == NULL:
        raise ValueError("this TriangleMesh was never given its triangles")
    if scale * bounding_radius(&shared.mesh) > 2 * MAX_COORDINATE:
        raise ValueError(f"scale {scale:g} takes the mesh beyond the edge of the world")
    if not kinematic:
        solid = StaticMesh.__new__(StaticMesh)
        solid.enter_as_instance(world, shared, pose, scale, layer)
        return solid
    if scale != 1:
        raise ValueError("a kinematic instance cannot be scaled; scale the vertices of its TriangleMesh")
    platform = Platform.__new__(Platform)
    platform.share(shared)
    platform.enter(world, layer, pose)
    return platform
