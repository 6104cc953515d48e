# A character gives way to props that a platform drives. The prop meets it where it could retreat to, and after the pass
# it goes as much of that way as the prop took. So it is never overtaken, and once it is cornered the prop stops.


cdef bint find_drive(Island* island) noexcept nogil:
    """After a solve in which characters stood fast: how moving platforms pushed the island, leaving out floors. Returns
    whether a character was in the way."""
    cdef const Constraint* c
    cdef double strongest = 0
    cdef bint is_in_the_way = False
    cdef int32_t i
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        if is_platform(island, c.b.slot) and c.normal.y < CEILING_COSINE:
            island.drive = along(island.drive, c.normal, c.impulse)
            if c.impulse > strongest:
                strongest, island.driver = c.impulse, island.solids[c.b.slot].source
        is_in_the_way |= c.impulse > 0 and island.solids[c.b.slot].slippery
    return is_in_the_way and dot(island.drive, island.drive) > 0


cdef inline bint add_retreat(Island* island, Retreat plan) noexcept nogil:
    if not grow(island, <void**>&island.retreats, &island.retreat_capacity, island.retreat_count + 1, sizeof(Retreat)):
        return False
    island.retreats[island.retreat_count] = plan
    island.retreat_count += 1
    return True


cdef void meet_rider(Island* island, const Rigid* prop, Walker* walker) noexcept nogil:
    """A platform can raise a prop only until the head of whoever stands on it meets a roof."""
    cdef const Body* body = &walker.body
    cdef Vec3 zero = vec3(0, 0, 0)
    cdef double risen = carried(&prop.shape.previous, &prop.shape.pose, body.position).y - body.position.y
    cdef double reach = max(risen, 0.0) + 2 * (top_speed(prop) + island.platform_speed) * island.dt + NUDGE
    cdef Mover mover
    start_mover(&mover, island.space, walker, NULL, NULL)
    mover.scope.kinds = MESHES
    cdef double room = headroom(&mover, reach)
    if room == reach:
        return
    cdef int32_t slot = add_immovable(island, prop, walker.shape.id, zero, zero)
    cdef Constraint* c = NULL
    if add_retreat(island, Retreat(walker, zero, zero, slot)):
        island.solids[slot].slippery = True
        c = add_contact(island, prop, Spot(zero, vec3(0, -1, 0), max(room - risen, 0.0), slot))
    if c != NULL:  # a stalled platform does not keep it level, so this does
        c.rolling, c.rebound = prop.outer, 0


cdef Vec3 way_back(const Island* island, Walker* walker, Vec3 ride, Vec3 motion) noexcept nogil:
    """How far it would get. Platforms are already where the step leaves them, so it tries from the end of its ride,
    and leaves out the driver, which may be past it."""
    cdef Shape* driver = find_shape(island.space, island.driver)
    cdef Walker trial = walker[0]
    cdef Mover mover
    cdef Vec3 start = add(walker.body.position, ride)
    start_mover(&mover, island.space, &trial, NULL, NULL)
    if driver != NULL and driver.id != walker.body.support.shape:
        mover.scope.ignored, mover.scope.ignored_count = &driver.owner, 1
    trial.body.position = start
    shift_body(&mover, motion, MESHES | PROPS)
    return sub(trial.body.position, start)


cdef void plan_retreat(Island* island, const Rigid* prop, Walker* walker, Vec3 ride) noexcept nogil:
    """Widens the gaps of the listed spots."""
    cdef Spot* spot = &island.spots.items[deepest_spot(island.spots.items, island.spots.count)]
    cdef Vec3 away = negated(spot.normal)
    cdef int32_t i
    if dot(island.drive, away) <= 0:
        return
    if away.y > 0 and not is_walkable(&walker.body, away):
        away = unit_or(flattened(away), away)
    cdef double travel = max(top_speed(prop), island.platform_speed) * island.dt + NUDGE
    cdef Vec3 way = way_back(island, walker, ride, scaled(away, SQUIRT_RATIO * travel))
    if dot(way, away) < length(way) / SQUIRT_RATIO:
        way = vec3(0, 0, 0)
    add_retreat(island, Retreat(walker, way, ride, spot.slot))
    for i in range(island.spots.count):
        spot = &island.spots.items[i]
        spot.gap += max(-dot(way, spot.normal), 0.0)


cdef void retreat(Island* island, const Retreat* plan) noexcept nogil:
    cdef Walker* walker = plan.walker
    cdef const Constraint* c
    cdef double share = 0, room
    cdef bint is_cornered = False
    cdef int32_t i
    for i in range(island.constraint_count):
        c = &island.constraints[i]
        if c.b.slot == plan.slot:
            is_cornered |= c.impulse > 0
            if (room := -dot(plan.way, c.normal)) > NEGLIGIBLE:
                share = max(share, 1 - max(c.gap, 0.0) / room)
    if share > 0:
        shift_walker(island.space, walker, way_back(island, walker, plan.ride, scaled(plan.way, share)))
    if is_cornered:
        append_shape(island, &island.pinned.cornered, <Shape*>walker)
        pass_on_push(island.space, walker, unit_or(flattened(island.drive), vec3(0, 0, 0)), NUDGE,
                     island.platform_speed + JAM_RECOVERY, island.step_dt)


cdef void shift_walker(Space* space, Walker* walker, Vec3 shift) noexcept nogil:
    walker.body.position = add(walker.body.position, shift)
    walker.body.support.point = add(walker.body.support.point, shift)
    keep_in_bounds(&walker.body)
    unsettle(&walker.body, JOSTLED)
    publish(space, walker)
