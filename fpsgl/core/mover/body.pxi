# A character's state, and the context of one move. docs/movement.md explains the whole mover.

# A capsule rests a skin away from everything, but sweeps only notice what comes within the contact distance. In the
# band between, a character can slide along a surface without meeting it again at every seam.
cdef const double SKIN = 0.010
cdef const double CONTACT_DISTANCE = 0.008
cdef const double BAND = 0.002
cdef const double NEGLIGIBLE = 1e-7  # metres; a shorter move is rounding, and is dropped so that rest is exact
cdef const double STEP_TOLERANCE = 0.001  # metres, and
cdef const double SLOPE_TOLERANCE = 0.05  # degrees: a level stored in float32 is never exactly at a limit
cdef const double STEEPEST_LIMIT = 89.5  # degrees; ground must have a finite gradient
cdef const double CEILING_COSINE = 0.7071  # what faces down more than this stops a jump

cdef enum:
    SIDES = 1
    ABOVE = 2
    BELOW = 4
    MAX_TOUCHES = 16
    MAX_PROBES = 16
    MAX_PUSHES = 2

cdef enum Footing:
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
    int32_t footing
    int32_t shape
    Part part
    int32_t row

ctypedef struct Body:  # plain data with no padding, saved as it is: doubles, then the support, then integers
    Vec3 position  # of the foot
    Vec3 velocity
    Vec3 face_normal  # of the last face stood on
    Vec3 deflection  # the last stride that went anywhere, if a wall turned it; else zero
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
    bint grounded
    bint crushed
    bint squeezed
    bint carry_is_spent  # a move has followed the last step
    bint cornered  # by a prop that a platform drives

ctypedef struct IdList:
    int32_t* ids
    int32_t count
    int32_t capacity

ctypedef struct Touch:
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

ctypedef struct Journal:  # what the last move met
    int touch_count
    int probe_count
    bint tracing
    int32_t crossing_count
    int32_t reported_count  # the crossings up to the end of the last move; the rest are from steps since
    int32_t crossing_capacity
    Crossing* crossings
    Touch touches[MAX_TOUCHES]
    ProbeRecord probes[MAX_PROBES]

ctypedef struct Walker:
    Shape shape  # first, so that a character's Shape* is its Walker*
    Body body
    int32_t row  # in its crowd, or -1
    uint64_t mesh_edits  # the space's count at its last move
    IdList triggers  # that it is inside
    Journal* journal  # a crowd's members have none
    int push_count
    Touch pushes[MAX_PUSHES]
    Neighbourhood nearby

ctypedef struct Mover:
    Scope scope
    Body* body
    Walker* walker
    Journal* journal  # optional


cdef inline void start_mover(Mover* mover, const Space* space, Walker* walker, Journal* journal,
                             Tally* tally) noexcept nogil:
    mover.scope = Scope(space, walker.body.mask, SOLIDS, &walker.shape, 0, NULL, &walker.nearby, tally)
    mover.body, mover.walker, mover.journal = &walker.body, walker, journal


cdef void set_slope_limit(Body* body, double degrees) noexcept nogil:
    body.slope_limit = degrees
    sin_cos_degrees(min(degrees + SLOPE_TOLERANCE, STEEPEST_LIMIT), &body.slope_sine, &body.slope_cosine)


cdef inline double slope_tangent(const Body* body) noexcept nogil:
    return body.slope_sine / body.slope_cosine


cdef inline bint is_walkable(const Body* body, Vec3 normal) noexcept nogil:
    return normal.y >= body.slope_cosine


cdef inline Vec3 lower_centre(const Body* body) noexcept nogil:
    return raised(body.position, body.radius)


cdef inline double axis_of(const Body* body) noexcept nogil:
    return body.height - 2 * body.radius


cdef inline void leave_ground(Body* body) noexcept nogil:
    body.grounded = False
    body.support = Support(body.position, vec3(0, 1, 0), ON_FACE, NO_SHAPE, NO_TRIANGLE, -1)


cdef inline void unsettle(Body* body, Placement placement) noexcept nogil:
    """Only settling lowers a placement, so a lesser cause never hides a greater one."""
    body.placement = max(body.placement, <int32_t>placement)


cdef void place(Walker* walker, Vec3 foot) noexcept nogil:
    cdef Body* body = &walker.body
    body.position = body.trigger_position = foot
    body.velocity = body.deflection = body.carried_velocity = vec3(0, 0, 0)
    body.face_normal, body.carried_yaw, body.stepped = vec3(0, 1, 0), 0, 0
    body.flags, body.placement, body.crushed, body.squeezed = 0, PLACED, False, False
    body.cornered = False
    memset(&body.penetrations, 0, sizeof(Penetrations))
    leave_ground(body)


cdef inline void match_shape(Walker* walker) noexcept nogil:
    walker.shape.pose.position, walker.shape.velocity = lower_centre(&walker.body), walker.body.carried_velocity
    walker.shape.radius, walker.shape.axis = walker.body.radius, axis_of(&walker.body)


cdef inline void publish(Space* space, Walker* walker) noexcept nogil:
    """Shows others where it is now."""
    match_shape(walker)
    if walker.shape.layer:
        cover(space, &walker.shape, shape_bounds(&walker.shape))


cdef inline void clear_journal(Journal* journal) noexcept nogil:
    """Forgets the last move. What was crossed since then belongs to the next."""
    journal.crossing_count -= journal.reported_count
    if journal.crossing_count:
        memmove(journal.crossings, journal.crossings + journal.reported_count,
                journal.crossing_count * sizeof(Crossing))
    journal.touch_count = journal.probe_count = journal.reported_count = 0


cdef inline Touch touch_of(const Contact* contact) noexcept nogil:
    return Touch(contact.point, contact.normal, contact.distance, contact.shape.id, contact.row)


cdef inline void note_touch(Mover* mover, Touch touch) noexcept nogil:
    cdef Journal* journal = mover.journal
    if journal != NULL:  # when full, the last place goes to the latest, which is the ground
        journal.touch_count = min(journal.touch_count + 1, <int>MAX_TOUCHES)
        journal.touches[journal.touch_count - 1] = touch


cdef const double SURVEY_MARGIN = 0.4
cdef const double LONGEST_SURVEYED_MOVE = 2


cdef inline void look_around(Mover* mover, Vec3 motion, double depth) noexcept nogil:
    """Has the neighbourhood cover a motion, and `depth` beneath it."""
    cdef const Body* body = mover.body
    cdef Box box = box_swept(box_of_capsule(lower_centre(body), axis_of(body), body.radius + 2 * SKIN), motion)
    box.low.y -= depth
    if is_surveyed(&mover.walker.nearby, mover.scope.space, body.mask, box):
        return
    if dot(motion, motion) < LONGEST_SURVEYED_MOVE * LONGEST_SURVEYED_MOVE:
        # Characters mostly carry on the way that they are going.
        box = box_swept(box_grown(box, SURVEY_MARGIN / 2), scaled(unit_or(motion, motion), SURVEY_MARGIN))
        survey(&mover.walker.nearby, mover.scope.space, body.mask, box, mover.scope.tally)


cdef inline bint feel(Mover* mover, Vec3 direction, double distance, Contact* hit) noexcept nogil:
    """Sweeps the capsule. It looks a band further than it would go, so that it does not stop inside the band."""
    cdef const Body* body = mover.body
    # Going straight down, only the lower sphere can meet anything new.
    return cast_capsule(&mover.scope, lower_centre(body), 0 if direction.y == -1 else axis_of(body),
                        body.radius + CONTACT_DISTANCE, direction, distance + BAND + NEGLIGIBLE, hit)


cdef inline double stopping_distance(const Contact* hit, Vec3 direction, double distance,
                                     double longest_retreat) noexcept nogil:
    """How far to go to be a skin from the hit. A capsule that is nearer already stays where it is."""
    cdef double clear = min(hit.distance - min(BAND / -dot(hit.normal, direction), longest_retreat), distance)
    return clear if clear > NEGLIGIBLE else 0


cdef inline double advance(Mover* mover, Vec3 direction, double distance, Contact* hit) noexcept nogil:
    """Moves until blocked, and returns the distance gone. `hit.shape` is NULL when nothing was met."""
    if feel(mover, direction, distance, hit):
        distance = stopping_distance(hit, direction, distance, INFINITY)
    mover.body.position = along(mover.body.position, direction, distance)
    return distance
