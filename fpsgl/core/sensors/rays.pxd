# Single rays through what is drawn: to the nearest surface for a lidar, and to any surface for a shadow.

from fpsgl.core.common cimport (Vec3, cross, dot, f4, f4_add, f4_at_most, f4_max, f4_min, f4_mul, f4_splat, int32_t,
                                into, lowest_lane, sub, vec3)
from fpsgl.core.geometry cimport (Boxes4, BvhRef, Leaf, MAX_MESH_DEPTH, Mesh, child_boxes, child_part, is_triangle,
                                  leaf_part)
from fpsgl.core.sensors.facets cimport Facet, RayFan, facet_alpha, prepare_facet
from fpsgl.core.sensors.lanes cimport (Vec3x4, cross4, dot4, f4_abs, f4_at_least, f4_choose, f4_complement, f4_inverse,
                                       f4_lane, f4_scaled, load4, mul4, spread4, sub4, vec3x4)
from fpsgl.core.sensors.raster cimport COVERING_ALPHA
from fpsgl.core.sensors.scene cimport (CASTS_SHADOW, IS_MIRRORED, IS_SEEN, Instance, SensorMaterial, SensorPart,
                                       SensorWorld, alpha_varies, effective_alpha, part_of)

cdef enum:
    RAY_STACK = 3 * MAX_MESH_DEPTH + 8

cdef extern from *:
    const float RAY_OVERLAP "1e-5f"  # of a triangle's size, so that no ray slips between two

ctypedef struct SensorRay:
    const SensorWorld* world
    Vec3 origin  # from the scene's
    Vec3 direction
    float start
    float reach  # shrinks to the hit
    bint is_shadow
    int32_t body
    const Instance* instance  # what it hit
    BvhRef triangle

ctypedef struct LocalRay:
    Vec3x4 origin
    Vec3x4 direction


cdef inline LocalRay local_ray(const SensorRay* ray, const Instance* instance) noexcept nogil:
    cdef LocalRay local
    if instance == NULL:
        local.origin, local.direction = spread4(ray.origin), spread4(ray.direction)
    else:
        local.origin = spread4(into(&instance.dual, sub(ray.origin, instance.position)))
        local.direction = spread4(into(&instance.dual, ray.direction))
    return local


cdef inline void prepare_ray_facet(Facet* facet, const SensorRay* ray, const Instance* instance,
                                   BvhRef triangle) noexcept nogil:
    """The ray is its pixel (0, 0)."""
    cdef RayFan fan = RayFan(ray.origin, ray.direction, vec3(0, 0, 0), vec3(0, 0, 0))
    prepare_facet(facet, ray.world, instance, triangle, &fan)


cdef inline bint stops_ray(const SensorRay* ray, const Instance* instance, BvhRef triangle, bint front) noexcept nogil:
    cdef const SensorPart* part = part_of(instance, triangle)
    cdef const SensorMaterial* material = &ray.world.materials[part.material]
    cdef Facet facet
    if not (part.casts_shadow if ray.is_shadow else front or material.double_sided):
        return False
    cdef float stopping = material.stopping if ray.is_shadow else material.stopping * instance.tint[3]
    if not alpha_varies(instance, material):
        return effective_alpha(material, material.color[3]) * stopping >= COVERING_ALPHA
    prepare_ray_facet(&facet, ray, instance, triangle)
    return facet_alpha(ray.world, &facet, 0, 0) * stopping >= COVERING_ALPHA


cdef inline bint ray_meets_leaf(SensorRay* ray, const LocalRay* local, const Instance* instance,
                                int32_t index) noexcept nogil:
    """Moller and Trumbore's test, on four triangles."""
    cdef const Leaf* leaf = &instance.geometry.tree.leaves[index]
    cdef Vec3x4 a = load4(leaf.corner[0][0]), offset = sub4(local.origin, a)
    cdef Vec3x4 b = sub4(load4(leaf.corner[1][0]), a), c = sub4(load4(leaf.corner[2][0]), a)
    cdef Vec3x4 p = cross4(local.direction, c), q = cross4(offset, b)
    cdef f4 scale = f4_inverse(dot4(b, p)), least = f4_splat(-RAY_OVERLAP)
    cdef f4 u = f4_mul(dot4(offset, p), scale), v = f4_mul(dot4(local.direction, q), scale)
    cdef f4 distances = f4_mul(dot4(c, q), scale), missed = f4_splat(-1)
    distances = f4_choose(least, u, f4_choose(least, v, distances, missed), missed)
    distances = f4_choose(least, f4_complement(f4_add(u, v)), distances, missed)
    cdef int lane, lanes = f4_at_most(f4_splat(ray.start), distances)
    cdef bint met = False, front
    while lanes:
        lane = lowest_lane(lanes)
        lanes &= lanes - 1
        # Winding is judged in the mesh's own space, where only a skin's node can have mirrored it.
        front = ray.is_shadow or (f4_lane(scale, lane) > 0) != (
            (instance.flags & IS_MIRRORED != 0) != (dot(instance.axes.x, cross(instance.axes.y, instance.axes.z)) < 0))
        if (f4_lane(distances, lane) < ray.reach and leaf.row[lane] >= 0
                and stops_ray(ray, instance, leaf_part(index, lane), front)):
            ray.reach, ray.instance, ray.triangle = f4_lane(distances, lane), instance, leaf_part(index, lane)
            met = True
            if ray.is_shadow:
                break
    return met


cdef inline f4 slab_scale(f4 direction) noexcept nogil:
    return f4_inverse(f4_choose(f4_abs(direction), f4_splat(1e-18), f4_splat(1e-18), direction))


cdef inline bint ray_takes(const SensorRay* ray, const Instance* instance) noexcept nogil:
    if ray.is_shadow:
        return instance.flags & CASTS_SHADOW
    return instance.flags & IS_SEEN != 0 and instance.body != ray.body


cdef inline bint trace_tree(SensorRay* ray, const Instance* instance) noexcept nogil:
    """Through one instance, or with NULL through them all."""
    cdef const Mesh* tree = &ray.world.top if instance == NULL else &instance.geometry.tree
    cdef LocalRay local = local_ray(ray, instance)
    cdef Vec3x4 scale = vec3x4(slab_scale(local.direction.x), slab_scale(local.direction.y),
                               slab_scale(local.direction.z)), low, high
    cdef BvhRef stack[RAY_STACK]
    cdef float entries[RAY_STACK]
    cdef Boxes4 boxes
    cdef BvhRef part
    cdef f4 entry, leaving
    cdef int count = 1, first, lanes, lane, at
    cdef int32_t row
    cdef bint met = False
    stack[0], entries[0] = tree.root, 0
    while count and not (met and ray.is_shadow):
        count -= 1
        part = stack[count]
        if not ray.is_shadow and entries[count] > ray.reach:
            continue
        if part < 0 and instance != NULL:
            met |= ray_meets_leaf(ray, &local, instance, ~part >> 3)
            continue
        if is_triangle(part):
            row = tree.leaves[~part >> 3].row[~part & 3]
            if row >= 0 and ray_takes(ray, &ray.world.instances[row]):
                met |= trace_tree(ray, &ray.world.instances[row])
            continue
        child_boxes(tree, part, &boxes)
        low = mul4(sub4(vec3x4(boxes.low[0], boxes.low[1], boxes.low[2]), local.origin), scale)
        high = mul4(sub4(vec3x4(boxes.high[0], boxes.high[1], boxes.high[2]), local.origin), scale)
        entry = f4_max(f4_max(f4_min(low.x, high.x), f4_min(low.y, high.y)), f4_at_least(f4_min(low.z, high.z), 0))
        leaving = f4_min(f4_min(f4_max(low.x, high.x), f4_max(low.y, high.y)),
                         f4_min(f4_max(low.z, high.z), f4_splat(ray.reach)))
        lanes, first = f4_at_most(entry, f4_scaled(leaving, 1 + RAY_OVERLAP)), count
        while lanes:
            lane, at = lowest_lane(lanes), count
            lanes &= lanes - 1
            if child_part(tree, part, lane) == 0:
                continue
            while not ray.is_shadow and at > first and entries[at - 1] < f4_lane(entry, lane):
                stack[at], entries[at] = stack[at - 1], entries[at - 1]
                at -= 1
            stack[at], entries[at] = child_part(tree, part, lane), f4_lane(entry, lane)
            count += 1
    return met
