# Choosing, from the many spots where a prop touches things, the few that hold it as well as all would.

cdef const double SAME_PATCH_COSINE = 0.95
cdef const double TOUCHING_BAND = 0.5  # of the graze: spots this near to a patch's deepest bear load with it
cdef const double FLUSH = 0.05  # of the graze: a smaller difference is rounding

cdef enum:
    MAX_PATCHES = 6
    FEW_SPOTS = 6  # are cheaper to solve than to thin


cdef inline bint is_alike(const Spot* a, const Spot* b) noexcept nogil:
    return a.slot == b.slot and dot(a.normal, b.normal) > SAME_PATCH_COSINE


cdef inline int32_t deepest_spot(const Spot* spots, int32_t count) noexcept nogil:
    cdef int32_t i, best = 0
    for i in range(1, count):
        if spots[i].gap < spots[best].gap:
            best = i
    return best


cdef inline int32_t furthest_spot(const Spot* spots, int32_t count, Vec3 start, Vec3 direction) noexcept nogil:
    """The furthest along the direction, or if that is zero from the start."""
    cdef bint is_radial = dot(direction, direction) == 0
    cdef double distance, furthest = -INFINITY
    cdef Vec3 offset
    cdef int32_t i, best = 0
    for i in range(count):
        offset = sub(spots[i].arm, start)
        distance = dot(offset, offset if is_radial else direction)
        if distance > furthest:
            furthest, best = distance, i
    return best


cdef inline void keep_spot(Spots* spots, Spot spot, double graze) noexcept nogil:
    """Unless one like it is kept already."""
    cdef Vec3 offset
    cdef int32_t i
    for i in range(spots.kept_count):
        offset = sub(spots.kept[i].arm, spot.arm)
        if dot(offset, offset) < graze * graze and is_alike(&spots.kept[i], &spot):
            if spot.gap < spots.kept[i].gap:
                spots.kept[i] = spot
            return
    if spots.kept_count < MAX_KEPT_SPOTS:
        spots.kept[spots.kept_count] = spot
        spots.kept_count += 1


cdef void keep_outline(Spots* spots, const Spot* patch, int32_t count, double graze) noexcept nogil:
    """Keeps a long diagonal, the furthest spot on each side of it, and the deepest if it is deeper than those."""
    cdef const Spot* deepest = &patch[deepest_spot(patch, count)]
    cdef const Spot* start = &patch[furthest_spot(patch, count, patch[0].arm, vec3(0, 0, 0))]
    cdef const Spot* other = &patch[furthest_spot(patch, count, start.arm, vec3(0, 0, 0))]
    cdef Vec3 sideways = unit_or(cross(sub(other.arm, start.arm), deepest.normal), vec3(0, 0, 0))
    cdef double least = min(start.gap, other.gap)
    cdef int _side
    keep_spot(spots, start[0], graze)
    keep_spot(spots, other[0], graze)
    for _side in range(2):
        other = &patch[furthest_spot(patch, count, start.arm, sideways)]
        if dot(sub(other.arm, start.arm), sideways) > graze:
            keep_spot(spots, other[0], graze)
            least = min(least, other.gap)
        sideways = negated(sideways)
    if deepest.gap < least - FLUSH * graze:
        keep_spot(spots, deepest[0], graze)


cdef void keep_loaded_spots(Spots* spots, const Rigid* prop, const Solid* solids, double graze) noexcept nogil:
    """What bore the prop last time still does, or it would rock from one choice of spots to the next."""
    cdef const Load* load
    cdef const Spot* spot
    cdef const Spot* best
    cdef Vec3 offset
    cdef int32_t i, j
    for i in range(prop.condition.load_count):
        load, best = &prop.loads[i], NULL
        for j in range(spots.count if dot(load.force, load.normal) > 0 else 0):
            spot = &spots.items[j]
            offset = sub(spot.arm, load.arm)
            if (dot(offset, offset) < graze * graze and solids[spot.slot].source == load.source
                    and dot(spot.normal, load.normal) > SAME_PATCH_COSINE and (best == NULL or spot.gap < best.gap)):
                best = spot
        if best != NULL and spots.kept_count < MAX_KEPT_SPOTS // 2:
            keep_spot(spots, best[0], graze)


cdef inline int32_t gather_patch(Spot* spots, int32_t count, Spot like, double widest_gap) noexcept nogil:
    """Puts first the spots that face the same way on the same thing, and returns how many they are."""
    cdef int32_t i, size = 0
    for i in range(count):
        if spots[i].gap <= widest_gap and is_alike(&spots[i], &like):
            spots[size], spots[i] = spots[i], spots[size]
            size += 1
    return size


cdef void drop_buried_spots(Spots* spots, double graze) noexcept nogil:
    """A box that is deep in a surface meets its seams from the side, and they must not hold it there."""
    cdef Spot deepest = spots.items[deepest_spot(spots.items, spots.count)]
    cdef Spot* spot
    cdef int32_t i
    for i in range(spots.count - 1 if deepest.gap < -graze else -1, -1, -1):
        spot = &spots.items[i]
        if dot(spot.normal, deepest.normal) < SAME_PATCH_COSINE and fabs(
                dot(sub(along(spot.arm, spot.normal, -spot.gap), deepest.arm), deepest.normal) + deepest.gap) < graze:
            spots.count -= 1
            spot[0] = spots.items[spots.count]


cdef void thin_box_spots(Spots* spots, double graze) noexcept nogil:
    """Each patch has two outlines, or spots that may soon touch would crowd out those that do."""
    cdef Spot* rest = spots.items
    cdef Spot deepest
    cdef int32_t left = spots.count, size
    cdef int _patch, outline
    for _patch in range(MAX_PATCHES):
        if left == 0:
            break
        deepest = rest[deepest_spot(rest, left)]
        for outline in range(2):
            size = gather_patch(rest, left, deepest, INFINITY if outline else deepest.gap + TOUCHING_BAND * graze)
            if size:
                keep_outline(spots, rest, size, graze)
            rest, left = rest + size, left - size


cdef void thin_ball_spots(Spots* spots, double graze) noexcept nogil:
    """A ball is wholly in front of its nearest spot's plane, so it cannot reach what lies on that plane or behind it.
    That is every seam."""
    cdef Spot nearest
    cdef int32_t i
    while spots.count and spots.kept_count < MAX_PATCHES:
        nearest = spots.kept[spots.kept_count] = spots.items[deepest_spot(spots.items, spots.count)]
        spots.kept_count += 1
        for i in range(spots.count - 1, -1, -1):
            if dot(sub(spots.items[i].arm, nearest.arm), nearest.normal) <= FLUSH * graze:
                spots.count -= 1
                spots.items[i] = spots.items[spots.count]
