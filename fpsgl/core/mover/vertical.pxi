# Motion up and down, sliding along whatever is too steep to stop it.

cdef const double STALE_PLANE_DISTANCE = 0.004  # after a longer slide, the planes met before it are left behind
cdef const double EDGE_RETREAT = 0.12  # of the radius. An edge curves away, so a grazing hit needs no longer retreat.

cdef enum:
    MAX_SLIDES = 12

cdef enum Landing:
    NO_LANDING
    LANDED
    LANDED_AFTER_SLIDING


cdef inline double slide_once(Mover* mover, Vec3 slide, double distance, Planes* planes, Contact* hit) noexcept nogil:
    """Goes along `slide` times `distance`, adds the plane met, and returns the part of `distance` left."""
    cdef Body* body = mover.body
    cdef double rate = length(slide)
    cdef Vec3 direction = scaled(slide, 1 / rate)
    cdef double gone = distance * rate
    if feel(mover, direction, gone, hit):
        gone = stopping_distance(hit, direction, gone, INFINITY if hit.feature == FACE else EDGE_RETREAT * body.radius)
        if gone > STALE_PLANE_DISTANCE:
            planes.count = 0
        add_plane(planes, hit.normal, 0)
        note_touch(mover, touch_of(hit))
    body.position = along(body.position, direction, gone)
    return max(distance - gone / rate, 0.0)


cdef Landing fall(Mover* mover, double distance, Support* found) noexcept nogil:
    cdef Body* body = mover.body
    cdef Vec3 down = vec3(0, -1, 0), slide = down, normal
    cdef Planes planes
    cdef Contact hit
    cdef double lowest_contact = INFINITY
    cdef int slides
    planes.count = 0
    for slides in range(MAX_SLIDES):
        distance = slide_once(mover, slide, distance, &planes, &hit)
        if hit.shape == NULL:
            break
        if find_support(mover, &hit, found):
            return LANDED_AFTER_SLIDING if slides else LANDED
        lowest_contact = hit.point.y if planes.count == 1 else min(lowest_contact, hit.point.y)
        if holds_together(&planes, down, body.slope_sine, &slide, &normal) and planes.count > 1:
            found[0] = support_at(&hit, IN_WEDGE)
            found.point, found.normal = vec3(body.position.x, lowest_contact, body.position.z), normal
            return LANDED_AFTER_SLIDING
        if not body.grounded:
            body.flags |= SIDES
    return NO_LANDING


cdef inline void note_push(Walker* walker, const Contact* hit) noexcept nogil:
    if hit.shape.kind == PROP and walker.push_count < MAX_PUSHES and (
            walker.push_count == 0 or walker.pushes[0].shape != hit.shape.id):
        walker.pushes[walker.push_count] = touch_of(hit)
        walker.push_count += 1


cdef void rise(Mover* mover, double distance) noexcept nogil:
    cdef Vec3 up = vec3(0, 1, 0), slide = up, normal
    cdef Planes planes
    cdef Contact hit
    cdef int _slide
    planes.count = 0
    for _slide in range(MAX_SLIDES):
        distance = slide_once(mover, slide, distance, &planes, &hit)
        if hit.shape == NULL:
            return
        note_push(mover.walker, &hit)
        if holds_together(&planes, up, CEILING_COSINE, &slide, &normal):
            mover.body.flags |= ABOVE
            return
        mover.body.flags |= SIDES
