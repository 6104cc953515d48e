# Motion up and down, sliding along whatever is too steep to stop it.

from fpsgl.core.common cimport INFINITY, Planes, Vec3, add_plane, along, length, scaled, vec3
from fpsgl.core.geometry cimport FACE
from fpsgl.core.space cimport Contact, PROP
from fpsgl.core.mover.body cimport (ABOVE, CEILING_COSINE, CharacterBody, Controller, IN_WEDGE, MAX_PUSHES, Mover,
                                    SIDES, Support, hit_of, record_hit, stopping_distance, sweep_capsule)
from fpsgl.core.mover.support cimport find_support, holds_together, support_at

cdef extern from *:
    const double STALE_PLANE_DISTANCE "0.004"  # after a longer slide, the planes met before it are left behind
    const double EDGE_RETREAT "0.12"  # of the radius. An edge curves away, so a grazing hit needs no longer retreat.

cdef enum:
    MAX_SLIDES = 12

cdef enum Landing:
    NO_LANDING
    LANDED
    LANDED_AFTER_SLIDING


cdef inline double slide_once(Mover* mover, Vec3 slide, double distance, Planes* planes, Contact* hit) noexcept nogil:
    """Goes along `slide` times `distance`, adds the plane met, and returns the part of `distance` left."""
    cdef CharacterBody* body = mover.body
    cdef double rate = length(slide)
    cdef Vec3 direction = scaled(slide, 1 / rate)
    cdef double gone = distance * rate
    if sweep_capsule(mover, direction, gone, hit):
        gone = stopping_distance(hit, direction, gone, INFINITY if hit.feature == FACE else EDGE_RETREAT * body.radius)
        if gone > STALE_PLANE_DISTANCE:
            planes.count = 0
        add_plane(planes, hit.normal, 0)
        record_hit(mover, hit)
    body.position = along(body.position, direction, gone)
    return max(distance - gone / rate, 0.0)


cdef inline Landing fall(Mover* mover, double distance, Support* found) noexcept nogil:
    cdef CharacterBody* body = mover.body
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


cdef inline void record_push(Controller* controller, const Contact* hit) noexcept nogil:
    if (hit.shape.kind == PROP and controller.push_count < MAX_PUSHES
            and (controller.push_count == 0 or controller.pushes[0].shape != hit.shape.id)):
        controller.pushes[controller.push_count] = hit_of(hit)
        controller.push_count += 1


cdef inline void rise(Mover* mover, double distance) noexcept nogil:
    cdef Vec3 up = vec3(0, 1, 0), slide = up, normal
    cdef Planes planes
    cdef Contact hit
    cdef int _slide
    planes.count = 0
    for _slide in range(MAX_SLIDES):
        distance = slide_once(mover, slide, distance, &planes, &hit)
        if hit.shape == NULL:
            return
        record_push(mover.controller, &hit)
        if holds_together(&planes, up, CEILING_COSINE, &slide, &normal):
            mover.body.flags |= ABOVE
            return
        mover.body.flags |= SIDES
