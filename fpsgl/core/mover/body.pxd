# A character's state, and the context of one move. docs/movement.md explains the whole mover.

from fpsgl.core.common cimport (Box, INFINITY, Vec3, along, box_grown, box_of_capsule, box_swept, dot, int32_t, memmove,
                                memset, raised, scaled, sin_cos_degrees, uint32_t, uint64_t, unit_or, vec3)
from fpsgl.core.geometry cimport BvhRef, NO_TRIANGLE
from fpsgl.core.space cimport (Contact, NO_SHAPE, Penetrations, ProfileCounters, QueryCache, QueryFilter, SOLIDS, Shape,
                               Space, cast_capsule, is_cached, is_surely_clear, refresh_cache, shape_bounds,
                               update_proxy)

cdef extern from *:
    # A capsule rests a skin away from everything, but sweeps only notice what comes within the contact distance. In the
    # band between, a character can slide along a surface without meeting it again at every seam.
    const double SKIN "0.010"
    const double CONTACT_DISTANCE "0.008"
    const double BAND "0.002"
    const double NEGLIGIBLE "1e-7"  # metres; a shorter move is rounding, and is dropped so that rest is exact
    const double STEP_TOLERANCE "0.001"  # metres, and
    const double SLOPE_TOLERANCE "0.05"  # degrees: a level stored in float32 is never exactly at a limit
    const double STEEPEST_LIMIT "89.5"  # degrees; ground must have a finite gradient
    const double CACHE_MARGIN "0.3"  # metres all round, and
    const double CACHE_LEAD "0.8"  # ahead
    const double LOOK_AHEAD "0.2"  # of a motion: for any but a creep, that is more than the band
    const double LONGEST_CACHED_MOVE "2.0"
    const double MAX_FORCE "1e12"
    const double CEILING_COSINE "0.7071"  # what faces down more than this stops a jump

cdef enum:
    SIDES = 1
    ABOVE = 2
    BELOW = 4
    MAX_HITS_KEPT = 16
    MAX_PROBES = 16
    MAX_PUSHES = 2

cdef enum SupportType:
    ON_FACE
    ON_EDGE  # with a walkable normal
    ON_NOSE  # an edge that only the side of the foot rests on
    ON_BANK  # a steep face no higher than a step
    IN_WEDGE  # between steep faces

cdef enum Placement:
    SETTLED
    JOSTLED  # may overlap other characters
    DISTURBED  # a mesh changed
    PLACED  # may be anywhere

ctypedef struct Support:
    Vec3 point  # steps are measured from here, up and down
    Vec3 normal  # of the plane to follow
    int32_t kind
    int32_t shape
    BvhRef part
    int32_t row

ctypedef struct CharacterBody:  # plain data with no padding, saved as it is: doubles, then the support, then integers
    Vec3 position  # of the foot
    Vec3 velocity
    Vec3 face_normal  # of the last face stood on
    Vec3 deflection  # the last substep that went anywhere, if a wall turned it; else zero
    Vec3 carried_velocity
    Vec3 trigger_position  # where triggers were last looked for
    double carried_yaw
    double stepped
    double radius
    double height
    double step_height
    double slope_limit
    double slope_cosine
    double slope_sine
    double push_force
    Support support
    Penetrations penetrations
    uint32_t mask
    int32_t flags
    int32_t placement
    int32_t base  # the id of what carries it in place of its ground, as a ladder does
    bint has_base
    bint grounded
    bint crushed
    bint squeezed
    bint moved_since_step  # a move has followed the last step
    bint cornered  # by a prop that a platform drives

ctypedef struct IdList:
    int32_t* ids
    int32_t count
    int32_t capacity

ctypedef struct MoveHit:
    Vec3 point
    Vec3 normal
    double distance
    int32_t shape
    int32_t row

ctypedef struct ProbeRecord:
    Vec3 start
    Vec3 end
    bint blocked

ctypedef struct Crossing:
    double when
    int32_t trigger
    bint entered

ctypedef struct MoveResult:  # what the last move met
    int hit_count
    int probe_count
    bint tracing
    int32_t crossing_count
    int32_t reported_count  # the crossings up to the end of the last move; the rest are from steps since
    int32_t crossing_capacity
    Crossing* crossings
    MoveHit hits[MAX_HITS_KEPT]
    ProbeRecord probes[MAX_PROBES]

ctypedef struct Controller:
    Shape shape  # first, so that a character's Shape* is its Controller*
    CharacterBody body
    int32_t row  # in its crowd, or -1
    uint64_t mesh_edits  # the space's count at its last move
    IdList triggers  # that it is inside
    MoveResult* result  # a crowd's members have none
    int push_count
    MoveHit pushes[MAX_PUSHES]
    QueryCache nearby

ctypedef struct Mover:
    QueryFilter filter
    CharacterBody* body
    Controller* controller
    MoveResult* result  # optional


cdef inline void start_mover(Mover* mover, const Space* space, Controller* controller, MoveResult* result,
                             ProfileCounters* counters) noexcept nogil:
    mover.filter = QueryFilter(space, controller.body.mask, SOLIDS, &controller.shape, 0, NULL, &controller.nearby,
                               counters)
    mover.body, mover.controller, mover.result = &controller.body, controller, result


cdef inline void set_slope_limit(CharacterBody* body, double degrees) noexcept nogil:
    body.slope_limit = degrees
    sin_cos_degrees(min(degrees + SLOPE_TOLERANCE, STEEPEST_LIMIT), &body.slope_sine, &body.slope_cosine)


cdef inline double slope_tangent(const CharacterBody* body) noexcept nogil:
    return body.slope_sine / body.slope_cosine


cdef inline bint is_walkable(const CharacterBody* body, Vec3 normal) noexcept nogil:
    return normal.y >= body.slope_cosine


cdef inline Vec3 lower_centre(const CharacterBody* body) noexcept nogil:
    return raised(body.position, body.radius)


cdef inline double axis_of(const CharacterBody* body) noexcept nogil:
    return body.height - 2 * body.radius


cdef inline void leave_ground(CharacterBody* body) noexcept nogil:
    body.grounded = False
    body.support = Support(body.position, vec3(0, 1, 0), ON_FACE, NO_SHAPE, NO_TRIANGLE, -1)


cdef inline void unsettle(CharacterBody* body, Placement placement) noexcept nogil:
    """Only settling lowers a placement, so a lesser cause never hides a greater one."""
    body.placement = max(body.placement, <int32_t>placement)


cdef inline void place(Controller* controller, Vec3 foot) noexcept nogil:
    cdef CharacterBody* body = &controller.body
    body.position = body.trigger_position = foot
    body.velocity = body.deflection = body.carried_velocity = vec3(0, 0, 0)
    body.face_normal, body.carried_yaw, body.stepped = vec3(0, 1, 0), 0, 0
    body.flags, body.placement, body.crushed, body.squeezed = 0, PLACED, False, False
    body.cornered = body.has_base = False
    memset(&body.penetrations, 0, sizeof(Penetrations))
    leave_ground(body)


cdef inline void match_shape(Controller* controller) noexcept nogil:
    controller.shape.pose.position, controller.shape.velocity = (
        lower_centre(&controller.body), controller.body.carried_velocity)
    controller.shape.radius, controller.shape.axis = controller.body.radius, axis_of(&controller.body)


cdef inline void sync_shape(Space* space, Controller* controller) noexcept nogil:
    """Shows others where it is now."""
    match_shape(controller)
    if controller.shape.layer:
        update_proxy(space, &controller.shape, shape_bounds(&controller.shape))


cdef inline void clear_result(MoveResult* result) noexcept nogil:
    """Forgets the last move. What was crossed since then belongs to the next."""
    result.crossing_count -= result.reported_count
    if result.crossing_count:
        memmove(result.crossings, result.crossings + result.reported_count, result.crossing_count * sizeof(Crossing))
    result.hit_count = result.probe_count = result.reported_count = 0


cdef inline MoveHit hit_of(const Contact* contact) noexcept nogil:
    return MoveHit(contact.point, contact.normal, contact.distance, contact.shape.id, contact.row)


cdef inline void record_touch(Mover* mover, Vec3 point, Vec3 normal, double distance, int32_t shape,
                              int32_t row) noexcept nogil:
    cdef MoveResult* result = mover.result
    if result == NULL:
        return
    result.hit_count = min(result.hit_count + 1, <int>MAX_HITS_KEPT)  # when full, the last is the latest: the ground
    cdef MoveHit* hit = &result.hits[result.hit_count - 1]
    hit.point, hit.normal, hit.distance, hit.shape, hit.row = point, normal, distance, shape, row


cdef inline void record_hit(Mover* mover, const Contact* contact) noexcept nogil:
    record_touch(mover, contact.point, contact.normal, contact.distance, contact.shape.id, contact.row)


cdef inline void cache_surroundings(Mover* mover, Vec3 motion, double depth) noexcept nogil:
    """Has the query cache cover a motion, and `depth` beneath it."""
    cdef const CharacterBody* body = mover.body
    cdef Box box = box_swept(box_of_capsule(lower_centre(body), axis_of(body), body.radius + 2 * SKIN), motion)
    box.low.y -= depth
    if is_cached(&mover.controller.nearby, mover.filter.space, body.mask, box):
        return
    if dot(motion, motion) < LONGEST_CACHED_MOVE * LONGEST_CACHED_MOVE:
        # Characters mostly carry on the way that they are going.
        box = box_swept(box_grown(box, CACHE_MARGIN),
                        scaled(unit_or(motion, motion), CACHE_LEAD * (1 + mover.controller.nearby.sparseness)))
        refresh_cache(&mover.controller.nearby, mover.filter.space, body.mask, box, mover.filter.counters)


cdef inline bint sweep_capsule(Mover* mover, Vec3 direction, double distance, Contact* hit) noexcept nogil:
    """Sweeps the capsule. It looks a band further than it would go, so that it does not stop inside the band."""
    cdef const CharacterBody* body = mover.body
    # Going straight down, only the lower sphere can meet anything new.
    return cast_capsule(&mover.filter, lower_centre(body), 0 if direction.y == -1 else axis_of(body),
                        body.radius + CONTACT_DISTANCE, direction, distance + BAND + NEGLIGIBLE, hit)


cdef inline bint is_way_clear(Mover* mover, Vec3 motion) noexcept nogil:
    """True only if sweep_capsule would meet nothing."""
    cdef const CharacterBody* body = mover.body
    cdef double shortest = (BAND + 2 * NEGLIGIBLE) / LOOK_AHEAD
    if dot(motion, motion) <= shortest * shortest:
        return False
    return is_surely_clear(&mover.filter, lower_centre(body), axis_of(body), body.radius + CONTACT_DISTANCE,
                           scaled(motion, 1 + LOOK_AHEAD))


cdef inline double stopping_distance(const Contact* hit, Vec3 direction, double distance,
                                     double longest_retreat) noexcept nogil:
    """How far to go to be a skin from the hit. A capsule that is nearer already stays where it is."""
    cdef double clear = min(hit.distance - min(BAND / -dot(hit.normal, direction), longest_retreat), distance)
    return clear if clear > NEGLIGIBLE else 0


cdef inline double move_until_hit(Mover* mover, Vec3 direction, double distance, Contact* hit) noexcept nogil:
    """Moves until blocked, and returns the distance gone. `hit.shape` is NULL when nothing was met."""
    if sweep_capsule(mover, direction, distance, hit):
        distance = stopping_distance(hit, direction, distance, INFINITY)
    mover.body.position = along(mover.body.position, direction, distance)
    return distance
