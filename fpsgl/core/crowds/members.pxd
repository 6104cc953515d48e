# A crowd whose members collide must end as if they had moved in row order. It gets there by speculative execution:
#
# 1. Each member gets a box that it will probably stay in, and lists the neighbours whose boxes are near.
# 2. Threads move members among their neighbours alone. Each waits for those neighbours that have lower rows.
# 3. One thread commits the moves in row order. A move that rested on a wrong guess is made again, in the real space.
#
# So the guesses decide only the speed, and never the result.

from fpsgl.core.common cimport (Box, Vec3, box_grown, box_holds, box_of_capsule, box_swept, capped, fabs, flattened,
                                int32_t, length, scaled)
from fpsgl.core.space cimport CHARACTER, NO_SHAPE, Shape, ShapeList, Space, place_of, shape_bounds, update_proxy
from fpsgl.core.mover cimport CharacterBody, Controller, SETTLED, SKIN

cdef extern from *:
    const double PROBE_MARGIN "0.15"  # metres; how far outside its box a member may look, as for a tread
    const double LONGEST_SPECULATION "4.0"  # radii across or heights up; a longer move has too many neighbours
    const double PROXY_LEAD "10.0"  # moves that a member's box in the tree has room for,
    const double LONGEST_PROXY_LEAD "1.0"  # up to this many metres

cdef enum:
    MAX_CROWD_NEIGHBOURS = 32
    MAX_SAVED_TRIGGERS = 8

ctypedef struct Occupant:  # what members see of a character
    Box bounds  # that its capsule will probably stay in
    Vec3 start  # of its lower centre
    Vec3 end
    double radius
    double axis
    int32_t id
    int32_t leans_on  # the id of a character that it is still inside
    int32_t finished  # atomic; the rest is then final until the commit

ctypedef struct Member:  # its speculative move
    bint speculates
    bint is_stale  # the move cannot be used
    bint assumed_jostled  # by a lower row,
    bint is_jostled  # and in truth
    Box searched
    int32_t neighbour_count
    int32_t neighbours[MAX_CROWD_NEIGHBOURS]  # occupants
    int32_t trigger_count  # from here on, the state to go back to
    int32_t trigger_ids[MAX_SAVED_TRIGGERS]
    CharacterBody body

ctypedef struct CrowdTick:
    Space* space
    Controller* controllers
    const Vec3* velocities
    double dt
    int32_t count
    int32_t occupant_count
    Occupant* occupants  # the members by row, then the other characters that they can touch
    Member* members
    bint has_lifted  # a prop, in the commit so far


cdef inline int32_t row_with_id(const CrowdTick* tick, int32_t id) noexcept nogil:
    """-1 for any other character."""
    cdef int32_t row = id - tick.occupants.id
    return row if 0 <= row < tick.count else -1


cdef inline Box occupant_box(const Occupant* occupant, Vec3 centre) noexcept nogil:
    return box_of_capsule(centre, occupant.axis, occupant.radius)


cdef inline Occupant occupant_of(const Shape* shape) noexcept nogil:
    return Occupant(shape_bounds(shape), shape.pose.position, shape.pose.position, shape.radius, shape.axis, shape.id,
                    NO_SHAPE, False)


cdef inline void add_other_characters(CrowdTick* tick) noexcept nogil:
    cdef const ShapeList* characters = &tick.space.members[<int>CHARACTER]
    cdef const Shape* shape
    cdef int32_t i, first = place_of(characters, tick.controllers.shape.id)
    tick.occupant_count = tick.count
    for i in range(characters.count - tick.count):
        shape = characters.items[i if i < first else i + tick.count]
        if shape.enabled and shape.layer & tick.controllers.body.mask:
            tick.occupants[tick.occupant_count] = occupant_of(shape)
            tick.occupant_count += 1


cdef inline void predict_bounds(const CrowdTick* tick, int32_t row) noexcept nogil:
    cdef const Controller* controller = &tick.controllers[row]
    cdef const CharacterBody* body = &controller.body
    cdef Member* member = &tick.members[row]
    cdef Box* bounds = &tick.occupants[row].bounds
    cdef Vec3 motion = scaled(tick.velocities[row], tick.dt)
    cdef double run = length(flattened(motion))
    tick.occupants[row] = occupant_of(&controller.shape)
    member.is_jostled = False
    member.speculates = (run < LONGEST_SPECULATION * body.radius and fabs(motion.y) < LONGEST_SPECULATION * body.height
                         and controller.triggers.count <= MAX_SAVED_TRIGGERS)
    if member.speculates:  # a slide may take it any way, and so may stepping aside
        bounds[0] = box_grown(bounds[0], run + (SKIN if body.placement == SETTLED else body.radius))
        bounds.low.y += min(motion.y, 0.0) - body.step_height - body.radius
        bounds.high.y += max(motion.y, 0.0) + body.step_height


cdef inline void lead_proxies(const CrowdTick* tick) noexcept nogil:
    """Has the tree find each member anywhere in its bounds, and for some moves after. Speculation does not read the
    tree, so this can go on meanwhile, and the commit seldom needs to touch it."""
    cdef Shape* shape
    cdef Vec3 lead
    cdef int32_t row
    for row in range(tick.count):
        shape = &tick.controllers[row].shape
        if not box_holds(&tick.space.trees[<int>CHARACTER].nodes[shape.proxy].box, tick.occupants[row].bounds):
            lead = capped(scaled(flattened(tick.velocities[row]), PROXY_LEAD * tick.dt), LONGEST_PROXY_LEAD)
            update_proxy(tick.space, shape, box_swept(tick.occupants[row].bounds, lead))
