# Packets of four rays through what is drawn: to the nearest surface for a lidar, and to any surface for a shadow.
# A step down a tree mostly waits for the last, so four rays that go the same way cost little more than one.

from fpsgl.core.common cimport (INFINITY, Vec3, Vec3x4, cross4, dot, dot4, f4, f4_add, f4_at_least, f4_at_most,
                                f4_choose, f4_complement, f4_inverse, f4_lane, f4_load, f4_max, f4_min, f4_mul,
                                f4_of_vector, f4_scaled, f4_splat, f4_store, f4_sub, int32_t, into, lane_vector,
                                lowest_bit, memcpy, spread4, sub, sub4, uint32_t, vec3)
from fpsgl.core.geometry cimport (Boxes4, BvhRef, Leaf, Mesh, NOWHERE, NO_TRIANGLE, Node, child_boxes, child_part,
                                  is_triangle, leaf_corner, leaf_part)
from fpsgl.core.space cimport NO_PART, Ray, next_part, node_row, push_parts, row_offset, shorten_ray, start_ray
from fpsgl.core.sensors.facets cimport Facet, RayFan, facet_alpha, prepare_facet
from fpsgl.core.sensors.raster cimport COVERING_ALPHA
from fpsgl.core.sensors.scene cimport (CASTS_SHADOW, IS_INSIDE_OUT, IS_SEEN, Instance, SensorMaterial, SensorPart,
                                       SensorWorld, alpha_varies, greatest_alpha, part_of)

cdef enum:
    PACKET = 4

cdef extern from *:
    const float RAY_OVERLAP "1e-5f"  # of a triangle's size, so that no ray slips between two
    const float LEAST_RATE "1e-18f"  # along an axis, so that it has an inverse
    const double COHERENT_OFFSET "0.15"  # metres between the origins of rays that are bounded as one,
    const double COHERENT_TURN "0.1"  # and radians between their directions

ctypedef struct RayPacket:
    const SensorWorld* world
    bint is_shadow
    bint is_coherent  # whether one interval round them all meets few more boxes than they do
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

ctypedef struct RayInterval:  # bounds on some rays (Boulos et al. 2006, "Geometric and arithmetic culling methods")
    f4 near_origin[3]  # by axis, each in all lanes: what enters a slab soonest, and what leaves it last
    f4 near_scale[3]
    f4 far_origin[3]
    f4 far_scale[3]
    size_t near_row[3]
    size_t far_row[3]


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
    return f4_inverse(f4_choose(direction, f4_splat(-LEAST_RATE), direction, f4_at_least(direction, LEAST_RATE)))


cdef inline f4 first_lanes(Vec3x4 spread) noexcept nogil:
    return f4_of_vector(lane_vector(spread, 0), 1)


cdef inline void bound_rays(const LocalRays* local, int first, int stop, RayInterval* bounds) noexcept nogil:
    """They must run one way along each axis."""
    cdef f4 low = first_lanes(local.origins[first]), least = first_lanes(local.directions[first])
    cdef f4 high = low, most = least, origin, direction
    cdef int i, axis, falls
    for i in range(first + 1, stop):
        origin, direction = first_lanes(local.origins[i]), first_lanes(local.directions[i])
        low, high = f4_min(low, origin), f4_max(high, origin)
        least, most = f4_min(least, direction), f4_max(most, direction)
    least, most = slab_scale(least), slab_scale(most)
    for axis in range(3):
        falls = f4_lane(least, axis) < 0
        bounds.near_row[axis], bounds.far_row[axis] = row_offset(axis, falls), row_offset(axis, 1 - falls)
        bounds.near_origin[axis] = f4_splat(f4_lane(low if falls else high, axis))
        bounds.far_origin[axis] = f4_splat(f4_lane(high if falls else low, axis))
        bounds.near_scale[axis] = f4_splat(f4_lane(least if falls else most, axis))
        bounds.far_scale[axis] = f4_splat(f4_lane(most if falls else least, axis))


cdef inline bint run_one_way(const LocalRays* local) noexcept nogil:
    cdef int i, any_fall = 0, all_fall = 15, falls
    for i in range(PACKET):
        falls = f4_at_most(first_lanes(local.directions[i]), f4_splat(-LEAST_RATE))
        any_fall, all_fall = any_fall | falls, all_fall & falls
    return any_fall == all_fall


cdef inline f4 box_entries(const Node* node, const RayInterval* bounds, float reach) noexcept nogil:
    """The soonest that any of the rays can enter each of four boxes, or infinity."""
    cdef f4 entry = f4_splat(0), leaving = f4_splat(reach), near, far
    cdef int axis
    for axis in range(3):
        near, far = node_row(node, bounds.near_row[axis]), node_row(node, bounds.far_row[axis])
        entry = f4_max(f4_mul(f4_sub(near, bounds.near_origin[axis]), bounds.near_scale[axis]), entry)
        leaving = f4_min(f4_mul(f4_sub(far, bounds.far_origin[axis]), bounds.far_scale[axis]), leaving)
    return f4_choose(entry, f4_scaled(leaving, 1 + RAY_OVERLAP), entry, f4_splat(INFINITY))


cdef inline const Node* leaf_as_node(const Mesh* tree, BvhRef part, Node* node) noexcept nogil:
    cdef Boxes4 boxes
    cdef int lane
    child_boxes(tree, part, &boxes)
    memcpy(node, &boxes, sizeof(boxes))
    for lane in range(4):
        node.child[lane] = child_part(tree, part, lane)
    return node


cdef inline bint rays_take(const RayPacket* rays, const Instance* instance) noexcept nogil:
    if rays.is_shadow:
        return instance.flags & CASTS_SHADOW
    return instance.flags & IS_SEEN != 0 and instance.body != rays.body


cdef inline void push_in_any_order(Ray* walk, int lanes, const BvhRef* parts) noexcept nogil:
    cdef int lane, depth = walk.depth
    for lane in range(4):
        walk.stack[depth] = <uint32_t>parts[lane]
        depth += lanes >> lane & 1
    walk.depth = depth


cdef inline float farthest_reach(const RayPacket* rays) noexcept nogil:
    return max(rays.reaches[0], rays.reaches[1], rays.reaches[2], rays.reaches[3])


cdef inline void trace_tree(RayPacket* rays, const Instance* instance) noexcept nogil:
    """Through one instance, or with NULL through them all."""
    cdef const Mesh* tree = &rays.world.top if instance == NULL else &instance.geometry.tree
    cdef LocalRays local
    cdef RayInterval bounds[PACKET]
    cdef Ray walk  # for its stack and its limit
    cdef Node leaf_boxes
    cdef const Node* node
    cdef BvhRef part = tree.root
    cdef f4 entry, remoteness, missed = f4_splat(NOWHERE)
    cdef int32_t row
    cdef int i
    localise_rays(rays, instance, &local)
    cdef bint as_one = rays.is_coherent and run_one_way(&local)
    if as_one:
        bound_rays(&local, 0, PACKET, bounds)
    else:
        for i in range(PACKET):
            bound_rays(&local, i, i + 1, bounds + i)
    start_ray(&walk, farthest_reach(rays))
    while part != NO_PART and rays.live:
        if part >= 0 or (instance == NULL and not is_triangle(part)):
            node = &tree.nodes[part] if part >= 0 else leaf_as_node(tree, part, &leaf_boxes)
            if as_one:
                entry = box_entries(node, bounds, walk.limit)
            else:
                entry = missed
                for i in range(PACKET):
                    entry = f4_min(entry, box_entries(node, bounds + i, rays.reaches[i]))
            # An unused lane leads back to the root, and the rays of a tiny instance could reach its box.
            remoteness = f4_max(f4_load(node.low[0]), entry)
            if rays.is_shadow:
                push_in_any_order(&walk, ~f4_at_most(missed, remoteness), node.child)
            else:
                push_parts(&walk, f4_choose(missed, remoteness, f4_splat(-1), entry), node.child)
        else:
            if instance != NULL:
                meet_leaf(rays, &local, instance, ~part >> 3)
            else:
                row = tree.leaves[~part >> 3].row[~part & 3]
                if row >= 0 and rays_take(rays, &rays.world.instances[row]):
                    trace_tree(rays, &rays.world.instances[row])
            if not rays.is_shadow and farthest_reach(rays) * (1 + RAY_OVERLAP) < walk.limit:
                shorten_ray(&walk, farthest_reach(rays) * (1 + RAY_OVERLAP))
        part = next_part(&walk)


cdef inline void start_rays(RayPacket* rays, int count) noexcept nogil:
    """The first `count` have been given an origin, a direction and a reach."""
    cdef Vec3 offset, turn
    cdef int i
    rays.live, rays.is_coherent = (1 << count) - 1, True
    for i in range(PACKET):
        rays.instances[i], rays.triangles[i] = NULL, NO_TRIANGLE
        if i >= count:
            rays.origins[i], rays.directions[i], rays.reaches[i] = rays.origins[0], rays.directions[0], -1
        offset, turn = sub(rays.origins[i], rays.origins[0]), sub(rays.directions[i], rays.directions[0])
        rays.is_coherent &= ((dot(offset, offset) <= COHERENT_OFFSET * COHERENT_OFFSET)
                             & (dot(turn, turn) <= COHERENT_TURN * COHERENT_TURN))
