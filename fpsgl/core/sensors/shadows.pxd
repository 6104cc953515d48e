# Which of a tile's pixels a light reaches. Rays give exact shadows of whatever moves, in a level of any size.
#
# They are traced at every second pixel each way, and between those only where the two sides differ or do not lie in
# one plane. Each ray first tries the triangles that stopped the last.

from fpsgl.core.common cimport (Vec3, absolute, add, along, dot, f4, fabs, length, memset, scaled, sub, uint8_t,
                                unit_or, vec3)
from fpsgl.core.geometry cimport NO_TRIANGLE
from fpsgl.core.sensors.facets cimport Fragment, RayFan
from fpsgl.core.sensors.lanes cimport f4_lane
from fpsgl.core.sensors.raster cimport TILE_STRIDE, Tile, VisibilityBuffer
from fpsgl.core.sensors.rays cimport LocalRay, SensorRay, local_ray, ray_meets_leaf, trace_tree
from fpsgl.core.sensors.scene cimport FARTHEST_SURFACE

cdef enum:
    IN_SHADOW, IN_LIGHT, OUT_OF_REACH

cdef extern from *:
    const double SHADOW_LIFT "0.002"  # metres off the surface that a ray starts,
    const double SHADOW_LIFT_SLOPE "2e-4"  # and more for each metre of depth,
    const double SHADOW_LIFT_ROUNDING "4e-7"  # and of distance from the mesh's origin
    const float PLANE_TOLERANCE "0.02f"  # of nearness, which is linear across a plane's picture

ctypedef struct SensorLight:
    float color[3]  # over pi
    bint is_local
    double position[3]  # in the world, or the direction towards it
    float cone[4]  # dot(xyz, direction to the light) + w is a spot's falloff
    float falloff  # 1 / range squared
    float reach  # past which it is too faint to count
    float bulb  # what is within so many metres of it casts no shadow
    bint casts_shadow

ctypedef struct ShadowTracer:
    const Tile* tile
    const VisibilityBuffer* seen
    const Fragment* fragments
    const SensorLight* light
    Vec3 source  # from the eye, or the direction
    SensorRay ray
    uint8_t* states


cdef inline Vec3 pixel_ray(const RayFan* fan, int x, int y) noexcept nogil:
    return along(along(fan.first, fan.down, y), fan.across, x)


cdef inline Vec3 first_three(f4 lanes) noexcept nogil:
    return vec3(f4_lane(lanes, 0), f4_lane(lanes, 1), f4_lane(lanes, 2))


cdef inline Vec3 light_source(const Tile* tile, const SensorLight* light) noexcept nogil:
    cdef Vec3 source = vec3(light.position[0], light.position[1], light.position[2])
    return sub(sub(source, tile.world.origin), tile.fan.origin) if light.is_local else source


cdef inline uint8_t trace_shadow(ShadowTracer* tracer, int x, int y) noexcept nogil:
    cdef int at = y * TILE_STRIDE + x
    if tracer.seen.triangle[at] == NO_TRIANGLE:
        return OUT_OF_REACH
    cdef const SensorLight* light = tracer.light
    cdef SensorRay* ray = &tracer.ray
    cdef Vec3 face = first_three(tracer.fragments[at].face)
    if not light.is_local and dot(face, tracer.source) <= 0:
        return OUT_OF_REACH
    cdef double depth = 1 / tracer.seen.nearness[at], distance
    cdef Vec3 point = scaled(pixel_ray(&tracer.tile.fan, x, y), depth)
    ray.origin = add(tracer.tile.fan.origin, point)
    cdef Vec3 offset = absolute(sub(ray.origin, ray.world.instances[tracer.seen.instance[at]].position))
    ray.origin = along(ray.origin, face, SHADOW_LIFT + SHADOW_LIFT_SLOPE * depth
                       + SHADOW_LIFT_ROUNDING * (offset.x + offset.y + offset.z))
    ray.direction, ray.reach = tracer.source, <float>(4 * FARTHEST_SURFACE)
    if light.is_local:
        offset = sub(add(tracer.source, tracer.tile.fan.origin), ray.origin)
        distance = length(offset)
        ray.direction, ray.reach = unit_or(offset, face), <float>(distance - light.bulb)
        if (distance > light.reach or dot(face, offset) <= 0
                or dot(ray.direction, vec3(light.cone[0], light.cone[1], light.cone[2])) + light.cone[3] <= 0):
            return OUT_OF_REACH
    cdef LocalRay local
    if ray.instance != NULL:
        local = local_ray(ray, ray.instance)
        if ray_meets_leaf(ray, &local, ray.instance, ~ray.triangle >> 3):
            return IN_SHADOW
    ray.instance = NULL
    return IN_SHADOW if trace_tree(ray, NULL) else IN_LIGHT


cdef inline uint8_t shadow_between(ShadowTracer* tracer, int x, int y, int step) noexcept nogil:
    cdef int at = y * TILE_STRIDE + x
    cdef const float* nearness = tracer.seen.nearness + at
    cdef uint8_t state = tracer.states[at - step]
    if (state == tracer.states[at + step] and state != OUT_OF_REACH
            and fabs(nearness[-step] + nearness[step] - 2 * nearness[0]) < PLANE_TOLERANCE * nearness[0]):
        return state
    return trace_shadow(tracer, x, y)


cdef inline void find_shadows(const Tile* tile, const VisibilityBuffer* seen, const Fragment* fragments,
                              const SensorLight* light, uint8_t* states) noexcept nogil:
    cdef ShadowTracer tracer
    cdef int x, y
    memset(&tracer, 0, sizeof(ShadowTracer))
    tracer.tile, tracer.seen, tracer.fragments, tracer.light, tracer.states = tile, seen, fragments, light, states
    tracer.source, tracer.ray.world, tracer.ray.is_shadow = light_source(tile, light), tile.world, True
    for y in range(0, tile.height, 2):
        for x in range(0, tile.width, 2):
            states[y * TILE_STRIDE + x] = trace_shadow(&tracer, x, y)
        for x in range(1, tile.width, 2):
            states[y * TILE_STRIDE + x] = (shadow_between(&tracer, x, y, 1) if x + 1 < tile.width
                                           else trace_shadow(&tracer, x, y))
    for y in range(1, tile.height, 2):
        for x in range(tile.width):
            states[y * TILE_STRIDE + x] = (shadow_between(&tracer, x, y, TILE_STRIDE) if y + 1 < tile.height
                                           else trace_shadow(&tracer, x, y))
