# Choosing, from the many spots where a prop touches things, the few that hold it as well as all would.

cdef const double SAME_PATCH_COSINE = 0.95
cdef const double TOUCHING_BAND = 0.5  # of the graze: spots this near to a patch's deepest bear load with it
cdef const double FLUSH = 0.05  # of the graze: a smaller difference is rounding

cdef enum:
    MAX_PATCHES = 6


cdef inline void swap_spots(Spot* a, Spot* b) noexcept nogil:
    a[0], b[0] = b[0], a[0]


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


cdef int32_t keep_outline(Spot* spots, int32_t count, double graze, Spot* kept) noexcept nogil:
    """Keeps a long diagonal, the furthest spot on each side of it, and the deepest if it is deeper than those.
    Returns how many. `kept` may overlap `spots`."""
    if count == 0:
        return 0
    cdef Spot chosen[5]
    cdef Spot deepest = spots[deepest_spot(spots, count)]
    cdef Vec3 anywhere = vec3(0, 0, 0), sideways
    cdef int i, total = 1
    chosen[0] = spots[furthest_spot(spots, count, deepest.arm, anywhere)]
    chosen[1] = spots[furthest_spot(spots, count, chosen[0].arm, anywhere)]
    sideways = cross(sub(chosen[1].arm, chosen[0].arm), deepest.normal)
    if length(sideways) > graze:
        total, sideways = 2, unit_or(sideways, sideways)
        for i in range(2):
            chosen[total] = spots[furthest_spot(spots, count, chosen[0].arm, sideways)]
            total += dot(sub(chosen[total].arm, chosen[0].arm), sideways) > graze
            sideways = negated(sideways)
    chosen[total] = deepest
    total += chosen[deepest_spot(chosen, total)].gap > deepest.gap + FLUSH * graze
    total = min(total, count)
    memcpy(kept, chosen, total * sizeof(Spot))
    return total


cdef inline int32_t gather_patch(Spot* spots, int32_t count, Spot like, double widest_gap) noexcept nogil:
    """Puts first the spots that face the same way on the same thing, and returns how many they are."""
    cdef int32_t i, size = 0
    for i in range(count):
        if (spots[i].gap <= widest_gap and spots[i].slot == like.slot
                and dot(spots[i].normal, like.normal) > SAME_PATCH_COSINE):
            swap_spots(&spots[size], &spots[i])
            size += 1
    return size


cdef void thin_box_spots(Spots* spots, double graze) noexcept nogil:
    """Each patch has two outlines, or spots that may soon touch would crowd out those that do."""
    cdef Spot* rest = spots.items
    cdef Spot deepest
    cdef int32_t left = spots.count, size
    cdef int _patch, outline
    spots.count = 0
    for _patch in range(MAX_PATCHES):
        if left == 0:
            break
        deepest = rest[deepest_spot(rest, left)]
        for outline in range(2):
            size = gather_patch(rest, left, deepest, INFINITY if outline else deepest.gap + TOUCHING_BAND * graze)
            spots.count += keep_outline(rest, size, graze, spots.items + spots.count)
            rest, left = rest + size, left - size


cdef void thin_ball_spots(Spots* spots, double graze) noexcept nogil:
    """A ball is wholly in front of its nearest spot's plane, so it cannot reach what lies on that plane or behind it.
    That is every seam."""
    cdef Spot* items = spots.items
    cdef int32_t i, kept = 0
    while kept < min(spots.count, <int32_t>MAX_PATCHES):
        swap_spots(&items[kept], &items[kept + deepest_spot(items + kept, spots.count - kept)])
        for i in range(spots.count - 1, kept, -1):
            if dot(sub(items[i].arm, items[kept].arm), items[kept].normal) <= FLUSH * graze:
                spots.count -= 1
                items[i] = items[spots.count]
        kept += 1
    spots.count = kept
