# Which of a tile's pixels a light reaches. Rays give exact shadows of whatever moves, in a level of any size.
#
# They are traced at every second pixel each way, and between those only where the two sides differ or do not lie in
# one plane. Each packet first tries the triangles that stopped the last.

from fpsgl.core.common cimport (Vec3, absolute, add, along, copysign, cross, dot, f4, f4_abs, f4_add, f4_at_most,
                                f4_load, f4_scaled, f4_sub, length, lowest_bit, memcpy, memset, out_of, scaled, sub,
                                uint32_t, uint8_t, unit_or, vec3)
from fpsgl.core.geometry cimport BvhRef, NO_TRIANGLE, Triangle, read_triangle
from fpsgl.core.sensors.facets cimport RayFan
from fpsgl.core.sensors.raster cimport TILE_STRIDE, Tile, VisibilityBuffer
from fpsgl.core.sensors.rays cimport LocalRays, PACKET, RayPacket, localise_rays, meet_leaf, start_rays, trace_tree
from fpsgl.core.sensors.scene cimport FARTHEST_SURFACE, Instance

cdef enum:
    SHADOW_BLOCK = 8  # pixels along the side of the squares taken in turn, which keeps a packet's rays together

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
    const Instance* instance  # the last pixel's, with its triangle and that one's normal, of any length
    BvhRef triangle
    Vec3 face
    const SensorLight* light
    Vec3 source  # from the eye, or the direction
    RayPacket rays
    int queued
    int pixels[PACKET]
    const Instance* blocker
    BvhRef blocking
    uint8_t* states


cdef inline Vec3 pixel_ray(const RayFan* fan, int x, int y) noexcept nogil:
    return along(along(fan.first, fan.down, y), fan.across, x)


cdef inline Vec3 light_source(const Tile* tile, const SensorLight* light) noexcept nogil:
    cdef Vec3 source = vec3(light.position[0], light.position[1], light.position[2])
    return sub(sub(source, tile.world.origin), tile.fan.origin) if light.is_local else source


cdef inline void find_face(ShadowTracer* tracer, const Instance* instance, BvhRef triangle, int x,
                           int y) noexcept nogil:
    cdef Triangle local
    read_triangle(&instance.geometry.tree, triangle, vec3(0, 0, 0), &local)
    cdef Vec3 face = out_of(&instance.dual, cross(sub(local.b, local.a), sub(local.c, local.a)))
    tracer.instance, tracer.triangle = instance, triangle
    tracer.face = scaled(face, -copysign(1, dot(face, pixel_ray(&tracer.tile.fan, x, y))))


cdef inline void trace_queued(ShadowTracer* tracer) noexcept nogil:
    cdef RayPacket* rays = &tracer.rays
    cdef LocalRays local
    cdef int i
    if not tracer.queued:
        return
    start_rays(rays, tracer.queued)
    if tracer.blocker != NULL:
        localise_rays(rays, tracer.blocker, &local)
        meet_leaf(rays, &local, tracer.blocker, ~tracer.blocking >> 3)
    if rays.live:
        trace_tree(rays, NULL)
    for i in range(tracer.queued):
        tracer.states[tracer.pixels[i]] = rays.instances[i] == NULL
    tracer.blocker, tracer.blocking = rays.instances[tracer.queued - 1], rays.triangles[tracer.queued - 1]
    tracer.queued = 0


cdef inline void queue_ray(ShadowTracer* tracer, int x, int y) noexcept nogil:
    cdef int at = y * TILE_STRIDE + x, i = tracer.queued
    tracer.states[at] = 0
    if tracer.seen.triangle[at] == NO_TRIANGLE:
        return
    cdef const SensorLight* light = tracer.light
    cdef const Instance* instance = &tracer.tile.world.instances[tracer.seen.instance[at]]
    if tracer.seen.triangle[at] != tracer.triangle or instance != tracer.instance:
        find_face(tracer, instance, tracer.seen.triangle[at], x, y)
    if not light.is_local and dot(tracer.face, tracer.source) <= 0:
        return
    cdef double depth = 1 / tracer.seen.nearness[at], reach = 4 * FARTHEST_SURFACE
    cdef Vec3 origin = along(tracer.tile.fan.origin, pixel_ray(&tracer.tile.fan, x, y), depth)
    cdef Vec3 offset = absolute(sub(origin, instance.position)), direction = tracer.source
    origin = along(origin, unit_or(tracer.face, direction),
                   SHADOW_LIFT + SHADOW_LIFT_SLOPE * depth + SHADOW_LIFT_ROUNDING * (offset.x + offset.y + offset.z))
    if light.is_local:
        offset = sub(add(tracer.source, tracer.tile.fan.origin), origin)
        direction, reach = unit_or(offset, tracer.face), length(offset)
        if (reach > light.reach or dot(tracer.face, offset) <= 0
                or dot(direction, vec3(light.cone[0], light.cone[1], light.cone[2])) + light.cone[3] <= 0):
            return
    tracer.rays.origins[i], tracer.rays.directions[i] = origin, direction
    tracer.rays.reaches[i], tracer.pixels[i], tracer.queued = <float>(reach - light.bulb), at, i + 1
    if tracer.queued == PACKET:
        trace_queued(tracer)


cdef inline int uncertain_lanes(const ShadowTracer* tracer, int at, int step) noexcept nogil:
    """Of four pixels: those of which the ones `step` before and after cannot tell."""
    cdef const float* nearness = tracer.seen.nearness + at
    cdef f4 own = f4_load(nearness)
    cdef f4 bend = f4_abs(f4_sub(f4_add(f4_load(nearness - step), f4_load(nearness + step)), f4_add(own, own)))
    cdef uint32_t before, after
    memcpy(&before, tracer.states + at - step, 4)
    memcpy(&after, tracer.states + at + step, 4)
    return f4_at_most(f4_scaled(own, PLANE_TOLERANCE), bend) | ((before ^ after) * 0x01020408) >> 24


cdef inline void queue_lanes(ShadowTracer* tracer, int x, int y, int lanes) noexcept nogil:
    while lanes:
        if x + lowest_bit(lanes) < tracer.tile.width:
            queue_ray(tracer, x + lowest_bit(lanes), y)
        lanes &= lanes - 1


cdef inline void shadow_block(ShadowTracer* tracer, int left, int top, int stage) noexcept nogil:
    """The stages are the even pixels of even rows, their odd ones, and the odd rows."""
    cdef int width = tracer.tile.width, height = tracer.tile.height, x, y, i, at, lanes
    cdef int right = min(left + SHADOW_BLOCK, width), bottom = min(top + SHADOW_BLOCK, height)
    cdef uint8_t* states = tracer.states
    if stage == 0:
        for i in range(16):  # in Morton order
            x, y = left + 2 * (i & 1) + (i & 4), top + (i & 2) + (i >> 1 & 4)
            if x < right and y < bottom:
                queue_ray(tracer, x, y)
        return
    for y in range(top + stage - 1, bottom, 2):
        for x in range(left, right, 4):
            at = y * TILE_STRIDE + x
            if stage == 1:
                lanes = uncertain_lanes(tracer, at + 1, 1) << 1 | (1 << (width - 1 - x) if x + 4 >= width else 0)
                states[at + 1], states[at + 3] = states[at], states[at + 2]
                queue_lanes(tracer, x, y, lanes & 0b1010)
            else:
                lanes = uncertain_lanes(tracer, at, TILE_STRIDE) if y + 1 < height else 15
                memcpy(states + at, states + at - TILE_STRIDE, 4)
                queue_lanes(tracer, x, y, lanes)


cdef inline void find_shadows(const Tile* tile, const VisibilityBuffer* seen, const SensorLight* light,
                              uint8_t* states) noexcept nogil:
    """`states` become 1 where it does."""
    cdef ShadowTracer tracer
    cdef int stage, row, column
    memset(states, 0, tile.height * TILE_STRIDE)
    memset(&tracer, 0, sizeof(ShadowTracer))
    tracer.tile, tracer.seen, tracer.light, tracer.states = tile, seen, light, states
    tracer.source, tracer.rays.world, tracer.rays.is_shadow = light_source(tile, light), tile.world, True
    for stage in range(3):
        for row in range((tile.height + SHADOW_BLOCK - 1) // SHADOW_BLOCK):
            for column in range((tile.width + SHADOW_BLOCK - 1) // SHADOW_BLOCK):
                shadow_block(&tracer, column * SHADOW_BLOCK, row * SHADOW_BLOCK, stage)
        trace_queued(&tracer)
