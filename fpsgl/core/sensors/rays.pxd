# Packets of four rays through what is drawn: to the nearest surface for a lidar, and to any surface for a shadow.
# A step down a tree mostly waits for the last, so four rays that go the same way cost little more than one.

from fpsgl.core.common cimport (INFINITY, Vec3, Vec3x4, cross4, dot4, f4, f4_abs, f4_add, f4_at_least, f4_at_most,
                                f4_choose, f4_complement, f4_inverse, f4_lane, f4_max, f4_min, f4_mul, f4_of_vector,
                                f4_scaled, f4_splat, f4_store, f4_sub, int32_t, into, lane_vector, lowest_bit, mul4,
                                spread4, sub, sub4, vec3, vec3x4)
from fpsgl.core.geometry cimport (Boxes4, BvhRef, Leaf, MAX_MESH_DEPTH, Mesh, NOWHERE, NO_TRIANGLE, child_boxes,
                                  child_part, is_triangle, leaf_corner, leaf_part)
from fpsgl.core.sensors.facets cimport Facet, RayFan, facet_alpha, prepare_facet
from fpsgl.core.sensors.raster cimport COVERING_ALPHA
from fpsgl.core.sensors.scene cimport (CASTS_SHADOW, IS_INSIDE_OUT, IS_SEEN, Instance, SensorMaterial, SensorPart,
                                       SensorWorld, alpha_varies, greatest_alpha, part_of)

cdef enum:
    PACKET = 4
    RAY_STACK = 3 * MAX_MESH_DEPTH + 8

cdef extern from *:
    const float RAY_OVERLAP "1e-5f"  # of a triangle's size, so that no ray slips between two

ctypedef struct RayPacket:
    const SensorWorld* world
    bint is_shadow
    int32_t body
    float start
    Vec3 origins[PACKET]  # from the scene's
    Vec3 directions[PACKET]
    float reaches[PACKET]  # each shrinks to its hit; -1 for a ray that is done
    int live  # a bit for each ray that is not
    const Instance* instances[PACKET]  # what each hit
    BvhRef triangles[PACKET]

ctypedef struct LocalRays:  # each in all lanes
    Vec3x4 origins[PACKET]
    Vec3x4 directions[PACKET]


cdef inline void localise_rays(const RayPacket* rays, const Instance* instance, LocalRays* local) noexcept nogil:
    cdef int i
    for i in range(PACKET):
        if instance == NULL:
            local.origins[i], local.directions[i] = spread4(rays.origins[i]), spread4(rays.directions[i])
        else:
            local.origins[i] = spread4(into(&instance.dual, sub(rays.origins[i], instance.position)))
            local.directions[i] = spread4(into(&instance.dual, rays.directions[i]))


cdef inline void prepare_ray_facet(Facet* facet, const RayPacket* rays, int i, const Instance* instance,
                                   BvhRef triangle) noexcept nogil:
    """The ray is its pixel (0, 0)."""
    cdef RayFan fan = RayFan(rays.origins[i], rays.directions[i], vec3(0, 0, 0), vec3(0, 0, 0))
    prepare_facet(facet, rays.world, instance, triangle, &fan)


cdef inline bint stops_ray(const RayPacket* rays, int i, const Instance* instance, BvhRef triangle,
                           bint anticlockwise) noexcept nogil:
    """`anticlockwise` is as the ray sees it in the mesh's own space."""
    cdef const SensorPart* part = part_of(instance, triangle)
    cdef const SensorMaterial* material = &rays.world.materials[part.material]
    cdef Facet facet
    if rays.is_shadow and not part.casts_shadow:
        return False
    if not (rays.is_shadow or material.double_sided or anticlockwise != (instance.flags & IS_INSIDE_OUT != 0)):
        return False
    cdef float stopping = material.stopping if rays.is_shadow else material.stopping * instance.tint[3]
    if not alpha_varies(instance, material):
        return greatest_alpha(material) * stopping >= COVERING_ALPHA
    prepare_ray_facet(&facet, rays, i, instance, triangle)
    return f4_lane(facet_alpha(rays.world, &facet, 0, 0, 0), 0) * stopping >= COVERING_ALPHA


cdef inline void meet_leaf(RayPacket* rays, const LocalRays* local, const Instance* instance,
                           int32_t index) noexcept nogil:
    """Moller and Trumbore's test, with the triple products ordered so that the rays share the normal."""
    cdef const Leaf* leaf = &instance.geometry.tree.leaves[index]
    cdef Vec3x4 a = leaf_corner(leaf, 0)
    cdef Vec3x4 b = sub4(leaf_corner(leaf, 1), a), c = sub4(leaf_corner(leaf, 2), a)
    cdef Vec3x4 normal = cross4(c, b), offset, moment
    cdef f4 least = f4_splat(-RAY_OVERLAP), missed = f4_splat(-1), scale, u, v, distance
    cdef float distances[PACKET][4]
    cdef float sides[PACKET][4]
    cdef int i, lane, lanes, met = 0
    for i in range(PACKET):
        offset = sub4(a, local.origins[i])
        moment, scale = cross4(local.directions[i], offset), f4_inverse(dot4(local.directions[i], normal))
        u, v = f4_mul(dot4(c, moment), scale), f4_mul(dot4(b, moment), f4_sub(f4_splat(0), scale))
        distance = f4_choose(least, u, f4_choose(least, v, f4_mul(dot4(offset, normal), scale), missed), missed)
        distance = f4_choose(least, f4_complement(f4_add(u, v)), distance, missed)
        distance = f4_choose(distance, f4_splat(rays.reaches[i]), distance, missed)
        met |= f4_at_most(f4_splat(rays.start), distance) << 4 * i
        f4_store(distances[i], distance)
        f4_store(sides[i], scale)
    for i in range(PACKET if met else 0):
        lanes = met >> 4 * i & 15
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            if (distances[i][lane] < rays.reaches[i] and leaf.row[lane] >= 0
                    and stops_ray(rays, i, instance, leaf_part(index, lane), sides[i][lane] > 0)):
                rays.instances[i], rays.triangles[i] = instance, leaf_part(index, lane)
                rays.reaches[i] = -1 if rays.is_shadow else distances[i][lane]
                rays.live &= ~(rays.is_shadow << i)


cdef inline f4 slab_scale(f4 direction) noexcept nogil:
    return f4_inverse(f4_choose(f4_abs(direction), f4_splat(1e-18), f4_splat(1e-18), direction))


cdef inline f4 box_entries(const Boxes4* boxes, Vec3x4 origin, Vec3x4 scale, float reach) noexcept nogil:
    """Infinite where the ray misses."""
    cdef Vec3x4 low = mul4(sub4(vec3x4(boxes.low[0], boxes.low[1], boxes.low[2]), origin), scale)
    cdef Vec3x4 high = mul4(sub4(vec3x4(boxes.high[0], boxes.high[1], boxes.high[2]), origin), scale)
    cdef f4 entry = f4_max(f4_max(f4_min(low.x, high.x), f4_min(low.y, high.y)), f4_at_least(f4_min(low.z, high.z), 0))
    cdef f4 leaving = f4_min(f4_min(f4_max(low.x, high.x), f4_max(low.y, high.y)),
                             f4_min(f4_max(low.z, high.z), f4_splat(reach)))
    return f4_choose(entry, f4_scaled(leaving, 1 + RAY_OVERLAP), entry, f4_splat(INFINITY))


cdef inline bint rays_take(const RayPacket* rays, const Instance* instance) noexcept nogil:
    if rays.is_shadow:
        return instance.flags & CASTS_SHADOW
    return instance.flags & IS_SEEN != 0 and instance.body != rays.body


cdef inline void trace_tree(RayPacket* rays, const Instance* instance) noexcept nogil:
    """Through one instance, or with NULL through them all."""
    cdef const Mesh* tree = &rays.world.top if instance == NULL else &instance.geometry.tree
    cdef LocalRays local
    cdef Vec3x4 scales[PACKET]
    cdef f4 inverse, entry
    cdef int count = 1, first, lanes, lane, at, i
    localise_rays(rays, instance, &local)
    for i in range(PACKET):
        inverse = slab_scale(f4_of_vector(lane_vector(local.directions[i], 0), 1))
        scales[i] = vec3x4(f4_splat(f4_lane(inverse, 0)), f4_splat(f4_lane(inverse, 1)), f4_splat(f4_lane(inverse, 2)))
    cdef BvhRef stack[RAY_STACK]
    cdef float entries[RAY_STACK]
    cdef Boxes4 boxes
    cdef BvhRef part
    cdef int32_t row
    stack[0] = tree.root
    while count and rays.live:
        count -= 1
        part = stack[count]
        if part < 0 and instance != NULL:
            meet_leaf(rays, &local, instance, ~part >> 3)
            continue
        if is_triangle(part):
            row = tree.leaves[~part >> 3].row[~part & 3]
            if row >= 0 and rays_take(rays, &rays.world.instances[row]):
                trace_tree(rays, &rays.world.instances[row])
            continue
        child_boxes(tree, part, &boxes)
        entry = f4_splat(INFINITY)
        for i in range(PACKET):
            entry = f4_min(entry, box_entries(&boxes, local.origins[i], scales[i], rays.reaches[i]))
        lanes, first = f4_at_most(entry, f4_splat(NOWHERE)), count
        if rays.is_shadow:  # any order will do, and so no branch is needed
            for lane in range(4):
                stack[count] = child_part(tree, part, lane)
                count += (lanes >> lane) & (stack[count] != 0)
            continue
        while lanes:
            lane, at = lowest_bit(lanes), count
            lanes &= lanes - 1
            if child_part(tree, part, lane) == 0:
                continue
            while at > first and entries[at - 1] < f4_lane(entry, lane):
                stack[at], entries[at] = stack[at - 1], entries[at - 1]
                at -= 1
            stack[at], entries[at] = child_part(tree, part, lane), f4_lane(entry, lane)
            count += 1


cdef inline void start_rays(RayPacket* rays, int count) noexcept nogil:
    """The first `count` have been given an origin, a direction and a reach."""
    cdef int i
    rays.live = (1 << count) - 1
    for i in range(PACKET):
        rays.instances[i], rays.triangles[i] = NULL, NO_TRIANGLE
        if i >= count:
            rays.origins[i], rays.directions[i], rays.reaches[i] = rays.origins[0], rays.directions[0], -1
