# Props that a platform has jammed. Nothing stops a platform, so it passes into the prop. The prop goes on meeting it as
# if it had stalled: held back by a lag, and pressing with a limited force. So the prop keeps to its own side however
# deep the platform goes, and the lag is made up as soon as there is room.

cdef const double JAM_ACCELERATION = 20  # m/s^2 that a stalled platform can give an island, on top of bearing it
cdef const double BLOW_RATIO = 5  # a force of this many times a jam's is a blow
cdef const double HEAD_ON_SHARE = 0.5
cdef const double JAM_RECOVERY = 1  # m/s at which it pushes a prop back out
cdef const double JAM_RANGE = 5  # metres; a platform that has gone further past the prop has left it behind


cdef inline Jam* find_jam(const Rigid* prop, int32_t platform) noexcept nogil:
    cdef int i
    for i in range(prop.condition.jam_count):
        if prop.condition.jams[i].platform == platform:
            return <Jam*>&prop.condition.jams[i]
    return NULL


cdef inline void drop_jam(Condition* condition, int i) noexcept nogil:
    condition.jam_count -= 1
    condition.jams[i] = condition.jams[condition.jam_count]


cdef inline void drop_lost_jams(const Space* space, Rigid* prop) noexcept nogil:
    cdef const Shape* shape
    cdef Box bounds, near
    cdef int i
    for i in range(prop.condition.jam_count - 1, -1, -1):
        shape = find_shape(space, <int32_t>prop.condition.jams[i].platform)
        if shape != NULL and shape.kind == PLATFORM and shape.enabled and shape.layer & prop.condition.mask:
            bounds, near = (<Slab*>shape).path if shape.moved else shape_bounds(shape), box_grown(prop.reach, JAM_RANGE)
            if boxes_overlap(&bounds, &near):
                continue
        drop_jam(&prop.condition, i)


cdef inline Vec3 lag_made_up(Vec3 lag, Vec3 velocity, double dt) noexcept nogil:
    """In one pass, if nothing resists. A platform that backs away takes none of the stalled one with it."""
    return capped(lag, (JAM_RECOVERY + max(-dot(velocity, unit_or(lag, lag)), 0.0)) * dt)


cdef inline double jam_force(const Island* island) noexcept nogil:
    return (JAM_ACCELERATION + length(island.space.gravity)) * island.mass


cdef double momentum_against(const Island* island, Vec3 normal) noexcept nogil:
    cdef const Rigid* prop
    cdef double total = 0
    cdef int32_t i
    for i in range(island.props.count):
        prop = <Rigid*>island.props.items[i]
        total -= solver_mass(prop) * dot(prop.shape.velocity, normal)
    return max(total, 0.0)


cdef void meet_jam(Island* island, const Rigid* prop, const Jam* jam) noexcept nogil:
    """A stalled platform still stops what comes at it. The contacts that touch share the force."""
    cdef Constraint* c
    cdef int32_t i, first = island.constraint_count, touching = 0
    meet_mesh(island, prop, find_shape(island.space, <int32_t>jam.platform), jam)
    hold_spots(island, prop, graze_of(prop))
    for i in range(first, island.constraint_count):
        touching += island.constraints[i].gap < graze_of(prop)
    for i in range(first, island.constraint_count):
        c = &island.constraints[i]
        c.force_limit = (jam_force(island) + momentum_against(island, c.normal) / island.dt) / max(touching, 1)
        c.rebound = 0


cdef bint is_resisted(const Island* island, const Constraint* push, double least, double share) noexcept nogil:
    """Whether the level, characters and other platforms push back with this impulse, and this share of the push."""
    cdef const Constraint* c
    cdef double back = 0, forth = 0
    cdef int32_t i
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        if c.b.slot == push.b.slot:
            forth += c.impulse
        elif c.b.slot >= island.props.count and not c.is_motor and (
                island.solids[c.b.slot].source != island.solids[push.b.slot].source):
            back += c.impulse * max(-dot(c.normal, push.normal), 0.0)
    return min(back, forth) > least and back > share * forth


cdef bint start_jams(Island* island, double h, bint failed) noexcept nogil:
    """Returns whether any began. While the solve holds, it takes a great force, met head on."""
    cdef const Constraint* c
    cdef Rigid* prop
    cdef bint began = False
    cdef double least
    cdef int32_t i, platform
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        prop, platform = <Rigid*>island.props.items[c.a.slot], island.solids[c.b.slot].source
        least = h * (JAM_ACCELERATION * prop.mass if failed else BLOW_RATIO * jam_force(island))
        if (c.impulse > least / MAX_PATCHES and is_platform(island, c.b.slot) and prop.condition.jam_count < MAX_JAMS
                and find_jam(prop, platform) == NULL and is_resisted(island, c, least, 0 if failed else HEAD_ON_SHARE)):
            prop.condition.jams[prop.condition.jam_count] = Jam(vec3(0, 0, 0), platform)
            prop.condition.jam_count += 1
            began = True
    return began


cdef void update_jams(Island* island) noexcept nogil:
    """Each lag grows by as much as the stalled platform entered its prop."""
    cdef const Constraint* c
    cdef const Shape* shape
    cdef Rigid* prop
    cdef Jam* jam
    cdef Vec3 entered, velocity
    cdef int32_t i, k, first, end = 0
    cdef int j
    for i in range(island.props.count):
        prop, first = <Rigid*>island.props.items[i], end
        while end < island.constraint_count and island.constraints[end].a.slot == i:
            end += 1
        for j in range(prop.condition.jam_count - 1, -1, -1):
            jam = &prop.condition.jams[j]
            shape, entered, velocity = find_shape(island.space, <int32_t>jam.platform), vec3(0, 0, 0), vec3(0, 0, 0)
            for k in range(first, end):
                c = &island.constraints[k]
                if island.solids[c.b.slot].source == shape.id:
                    entered = along(entered, c.normal, max(-c.gap - graze_of(prop) / 2 - dot(entered, c.normal), 0.0))
            if shape.moved:
                velocity = platform_velocity(island, shape, add(prop.shape.pose.position, jam.lag))
            jam.lag = capped(add(sub(jam.lag, lag_made_up(jam.lag, velocity, island.dt)), entered), MAX_COORDINATE / 2)
            if dot(jam.lag, jam.lag) == 0:
                drop_jam(&prop.condition, j)
