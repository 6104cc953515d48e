# One beam of a lidar.

from fpsgl.core.common cimport INFINITY, Pose, Vec3, int32_t, memset, rotated, sub
from fpsgl.core.geometry cimport NO_TRIANGLE
from fpsgl.core.sensors.camera cimport SensorLens, SensorOutputs, write_labels
from fpsgl.core.sensors.facets cimport Facet, write_normal
from fpsgl.core.sensors.rays cimport SensorRay, prepare_ray_facet, trace_tree
from fpsgl.core.sensors.scene cimport SensorWorld


cdef inline void cast_beam(const SensorWorld* world, const SensorLens* lens, Pose pose, int32_t body, Vec3 direction,
                           size_t at, const SensorOutputs* out) noexcept nogil:
    cdef SensorRay ray = SensorRay(world, sub(pose.position, world.origin), rotated(pose.rotation, direction),
                                   <float>lens.near, <float>lens.far, False, body, NULL, NO_TRIANGLE)
    cdef bint met = trace_tree(&ray, NULL)
    cdef Facet facet
    write_labels(out, at, ray.instance, ray.triangle)
    if out.depth != NULL:
        out.depth[at] = ray.reach if met else <float>INFINITY
    if out.normals != NULL:
        memset(out.normals + 3 * at, 0, 3 * sizeof(float))
        if met:
            prepare_ray_facet(&facet, &ray, ray.instance, ray.triangle)
            write_normal(&facet, 0, 0, out.normals + 3 * at)
