# From a search's corridor to a path's corners, by the funnel algorithm.

from fpsgl.core.common cimport Vec3, add, int32_t, length, scaled, sub
from fpsgl.core.space cimport Space
from fpsgl.core.navigation.navmesh cimport (LADDER_LINK, LinkType, NO_INDEX, NavData, NavLink, NavPoint, WALK_LINK,
                                            is_straight_walk, link_bend, make_room, next_edge, snap_to_mesh, tail_point)
from fpsgl.core.navigation.planar cimport orient, point_between
from fpsgl.core.navigation.search cimport Corner, PathSearch, find_corridor

cdef extern from *:
    const double SAME_CORNER "1e-4"  # metres
    const double INSET "1e-6"  # of the way to a triangle's middle


cdef inline int add_corner(PathSearch* search, NavPoint point, LinkType link) except -1:
    cdef int32_t last = search.corner_count - 1
    if last >= 0 and length(sub(search.corners[last].position, point.position)) < SAME_CORNER:
        search.corners[last].triangle = point.triangle
        return 0
    make_room(&search.corners, &search.corner_capacity, last + 2, sizeof(Corner))
    search.corners[last + 1], search.corner_count = Corner(point.position, point.triangle, link), last + 2
    return 0


cdef inline NavPoint just_inside(const NavData* nav, const Corner* corner) noexcept nogil:
    cdef int32_t edge = 4 * corner.triangle
    cdef Vec3 middle = scaled(add(add(tail_point(nav, edge), tail_point(nav, edge + 1)), tail_point(nav, edge + 2)),
                              1.0 / 3)
    return NavPoint(point_between(corner.position, middle, INSET), corner.triangle)


cdef inline void straighten(const NavData* nav, PathSearch* search, int32_t first) noexcept nogil:
    """Drops the corners after `first` that are only vertices in the midst of open ground."""
    cdef Corner* corners = search.corners
    cdef int32_t i, kept = first
    for i in range(first + 1, search.corner_count):
        while kept > first and is_straight_walk(nav, just_inside(nav, &corners[kept - 1]),
                                                just_inside(nav, &corners[i])):
            kept -= 1
        kept += 1
        corners[kept] = corners[i]
    search.corner_count = kept + 1


cdef inline int pull_string(const NavData* nav, PathSearch* search, int32_t first, int32_t last,
                            NavPoint end) except -1:
    """Adds the corners from the latest one to `end`, through the portals from `first` down to above `last`."""
    cdef int32_t at = first, left_at = first, right_at = first, start = search.corner_count - 1
    cdef Vec3 apex = search.corners[start].position, left = apex, right = apex, new_left, new_right
    while at >= last:
        new_left = new_right = end.position
        if at > last:
            new_left = tail_point(nav, search.corridor.ids[at])
            new_right = tail_point(nav, next_edge(search.corridor.ids[at]))
        if orient(apex, left, new_right) > 0 and orient(apex, right, new_right) >= 0:
            apex, at = left, left_at
        elif orient(apex, right, new_left) < 0 and orient(apex, left, new_left) <= 0:
            apex, at = right, right_at
        else:
            if orient(apex, right, new_right) >= 0:
                right, right_at = new_right, at
            if orient(apex, left, new_left) <= 0:
                left, left_at = new_left, at
            at -= 1
            continue
        add_corner(search, NavPoint(apex, search.corridor.ids[at] >> 2), WALK_LINK)
        left = right = apex
        left_at = right_at = at = at - 1
    add_corner(search, end, WALK_LINK)
    straighten(nav, search, start)
    return 0


cdef inline bint find_path(const NavData* nav, const Space* space, PathSearch* search, Vec3 start, Vec3 goal) except -1:
    """Leaves at least two corners in `search`."""
    cdef NavPoint origin = snap_to_mesh(nav, space, start), target = snap_to_mesh(nav, space, goal)
    if (origin.triangle == NO_INDEX or target.triangle == NO_INDEX
            or nav.islands[nav.triangles[origin.triangle].source] != nav.islands[nav.triangles[target.triangle].source]
            or not find_corridor(nav, search, origin, target)):
        return False
    cdef int32_t at, first = search.corridor.count - 1
    cdef const NavLink* link
    add_corner(search, origin, WALK_LINK)
    for at in range(first, -1, -1):
        if search.corridor.ids[at] >= 4 * nav.triangle_count:
            link = &nav.links[search.corridor.ids[at] - 4 * nav.triangle_count]
            pull_string(nav, search, first, at, NavPoint(link.start, link.start_piece))
            if link.kind == LADDER_LINK:
                add_corner(search, NavPoint(link_bend(link), NO_INDEX), LADDER_LINK)
            add_corner(search, NavPoint(link.end, link.end_piece), link.kind)
            first = at - 1
    pull_string(nav, search, first, -1, target)
    if search.corner_count == 1:
        make_room(&search.corners, &search.corner_capacity, 2, sizeof(Corner))
        search.corners[1], search.corner_count = Corner(target.position, target.triangle, WALK_LINK), 2
    return True
