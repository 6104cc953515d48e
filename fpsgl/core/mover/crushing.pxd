# A platform cannot be stopped, so with no room left it goes into the character. The character keeps the penetration
# vector, and meets that platform as if it were so far back: it is never on the wrong side of it, however thin it is.

from fpsgl.core.common cimport (INFINITY, MAX_PLANES, Vec3, add, along, dot, flattened, int32_t, length, negated,
                                raised, scaled, sub, unit_or, vec3)
from fpsgl.core.space cimport (Contact, MAX_COORDINATE, MAX_PENETRATIONS, MESHES, PLATFORM, PLATFORMS, PROPS,
                               Penetrations, Query, QueryFilter, RAY, STATICS, SWEEP, Shape, cast_ray, find_shape,
                               new_query, penetration_index, test_mesh)
from fpsgl.core.mover.body cimport CONTACT_DISTANCE, CharacterBody, Mover, SKIN, axis_of, lower_centre
from fpsgl.core.mover.depenetration cimport NUDGE, OVERLAP_TOLERANCE, depenetrate, overlaps

cdef extern from *:
    const double PUSH_SUBSTEP "0.5"  # of a character's radius: a thin wall that moved further could pass its axis
    const double SQUIRT_RATIO "4.0"  # a closing wedge throws a character out at most this many times its own speed
    const double CRUSH_RANGE "5.0"  # metres; a platform that has gone further past a character has left it behind
    const double LEAVING_COSINE "0.3"

cdef enum:
    MAX_PUSH_SUBSTEPS = 256
    MAX_FACES_CROSSED = 8


cdef inline bint is_penetrated(const CharacterBody* body) noexcept nogil:
    return body.penetrations.passed != (1 << body.penetrations.count) - 1


cdef inline void forget_penetration(Penetrations* penetrations, int index) noexcept nogil:
    cdef int last = penetrations.count - 1
    cdef int32_t last_passed = penetrations.passed >> last & 1
    penetrations.ids[index], penetrations.vectors[index] = penetrations.ids[last], penetrations.vectors[last]
    penetrations.ids[last], penetrations.vectors[last], penetrations.count = 0, vec3(0, 0, 0), last
    penetrations.passed = (penetrations.passed & ~(1 << index) | last_passed << index) & ((1 << last) - 1)


cdef inline void let_platforms_in(Mover* mover) noexcept nogil:
    """Adds whatever overlap is left to the penetrations."""
    cdef Penetrations* penetrations = &mover.body.penetrations
    cdef Contact hit
    cdef int index, _round
    for _round in range(MAX_PLANES):
        if not overlaps(mover, PLATFORMS, CONTACT_DISTANCE, &hit):
            return
        index = penetration_index(penetrations, hit.shape.id)
        if index < 0:
            if penetrations.count == MAX_PENETRATIONS:
                return
            index, penetrations.count = penetrations.count, penetrations.count + 1
            penetrations.ids[index] = hit.shape.id
        penetrations.vectors[index] = along(penetrations.vectors[index], hit.normal, hit.depth + 2 * OVERLAP_TOLERANCE)


cdef inline bint yield_to_platforms(Mover* mover, double travel) noexcept nogil:
    """Gets out of the way of platforms that have come so much nearer. False if there is no room."""
    cdef CharacterBody* body = mover.body
    cdef Vec3 start = body.position
    cdef double limit = SQUIRT_RATIO * min(travel, body.radius) + SKIN
    if depenetrate(mover, PLATFORMS, STATICS | PROPS, CONTACT_DISTANCE, limit):
        return True
    body.position = start
    if depenetrate(mover, PLATFORMS, MESHES | PROPS, CONTACT_DISTANCE, limit):  # as far as there is room for
        return True
    start = body.position
    if depenetrate(mover, MESHES | PROPS, 0, CONTACT_DISTANCE, NUDGE):  # it fits, though its skin does not
        return True
    body.position = start
    let_platforms_in(mover)
    return False


cdef inline bint is_enclosed(const Shape* shape, Vec3 outside, Vec3 direction, double distance) noexcept nogil:
    """Whether the point that far from one outside the mesh is inside it: past an odd number of faces, with more
    to come."""
    cdef Contact hit
    cdef Query query
    cdef double gone = 0
    cdef int crossed
    for crossed in range(MAX_FACES_CROSSED):
        query = new_query(RAY, along(outside, direction, gone), 0, 0, direction, 4 * MAX_COORDINATE, &hit)
        test_mesh(&query, shape)
        if hit.shape == NULL:
            return False
        gone += hit.distance + OVERLAP_TOLERANCE
        if gone > distance:
            return crossed & 1
    return True


cdef inline double distance_passed(Mover* mover, const Shape* shape, Vec3 vector) noexcept nogil:
    """How far the platform has gone on past the wall behind the capsule; infinite if it is out of the way."""
    cdef const CharacterBody* body = mover.body
    cdef QueryFilter filter = mover.filter
    cdef double depth = length(vector)
    cdef Vec3 out = unit_or(vector, vec3(0, 1, 0)), middle = raised(body.position, body.height / 2)
    cdef Contact hit
    cdef Query query = new_query(SWEEP, lower_centre(body), axis_of(body), body.radius, out, depth, &hit)
    query.tolerated_depth = 0
    test_mesh(&query, shape)
    if is_enclosed(shape, add(middle, vector), negated(out), depth):
        return 0
    if hit.shape == NULL or hit.distance > CRUSH_RANGE:
        return INFINITY
    out, filter.kinds, filter.nearby = negated(hit.normal), MESHES, NULL
    depth = dot(sub(hit.point, middle), out)
    cast_ray(&filter, middle, out, max(depth, 0.0), &hit)
    return depth - hit.distance


cdef inline void reduce_penetrations(Mover* mover) noexcept nogil:
    """Takes up whatever room there now is."""
    cdef CharacterBody* body = mover.body
    cdef Penetrations* penetrations = &body.penetrations
    cdef const Shape* shape
    cdef double substep = PUSH_SUBSTEP * body.radius, depth, passed
    cdef int i, _substep
    for i in range(penetrations.count):
        for _substep in range(MAX_PUSH_SUBSTEPS):
            depth = length(penetrations.vectors[i])
            penetrations.vectors[i] = scaled(penetrations.vectors[i], 1 - substep / depth if depth > substep else 0)
            if not yield_to_platforms(mover, min(depth, substep)) or depth <= substep:
                break
    penetrations.passed = 0
    for i in reversed(range(penetrations.count)):
        shape = find_shape(mover.filter.space, penetrations.ids[i])
        if (shape == NULL or shape.kind != PLATFORM or not shape.enabled or not shape.layer & body.mask
                or length(penetrations.vectors[i]) == 0):
            forget_penetration(penetrations, i)
            continue
        passed = distance_passed(mover, shape, penetrations.vectors[i])
        if passed > body.height:
            forget_penetration(penetrations, i)
        elif passed > body.radius:
            penetrations.passed |= 1 << i


cdef inline void leave_passed_platforms(CharacterBody* body, Vec3 velocity) noexcept nogil:
    """One that has gone right through may come back for the character, unless that walks off the other way."""
    cdef int i
    for i in reversed(range(body.penetrations.count)):
        if body.penetrations.passed >> i & 1 and dot(unit_or(flattened(velocity), vec3(0, 0, 0)), unit_or(
                body.penetrations.vectors[i], vec3(0, 0, 0))) < -LEAVING_COSINE:
            forget_penetration(&body.penetrations, i)
