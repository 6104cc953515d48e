# A lidar's beams.

from fpsgl.core.common cimport INFINITY, Pose, Vec3, int32_t, memset, rotated, sub
from fpsgl.core.sensors.camera cimport SensorLens, SensorOutputs, write_labels
from fpsgl.core.sensors.facets cimport Facet, write_normal
from fpsgl.core.sensors.rays cimport RayPacket, prepare_ray_facet, start_rays, trace_tree
from fpsgl.core.sensors.scene cimport SensorWorld


cdef inline void cast_beams(const SensorWorld* world, const SensorLens* lens, Pose pose, int32_t body,
                            const Vec3* directions, int count, size_t first, const SensorOutputs* out) noexcept nogil:
    """Up to a packet of them, into the outputs from `first` on."""
    cdef RayPacket rays
    cdef Facet facet
    cdef int i
    rays.world, rays.is_shadow, rays.body, rays.start = world, False, body, <float>lens.near
    for i in range(count):
        rays.origins[i], rays.directions[i] = sub(pose.position, world.origin), rotated(pose.rotation, directions[i])
        rays.reaches[i] = <float>lens.far
    start_rays(&rays, count)
    trace_tree(&rays, NULL)
    for i in range(count):
        write_labels(out, first + i, rays.instances[i], rays.triangles[i])
        if out.depth != NULL:
            out.depth[first + i] = rays.reaches[i] if rays.instances[i] != NULL else <float>INFINITY
        if out.normals != NULL:
            memset(out.normals + 3 * (first + i), 0, 3 * sizeof(float))
            if rays.instances[i] != NULL:
                prepare_ray_facet(&facet, &rays, i, rays.instances[i], rays.triangles[i])
                write_normal(&facet, 0, 0, out.normals + 3 * (first + i))
