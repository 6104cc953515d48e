# Flood fills, for what is joined to what. `labels` holds NO_INDEX for each triangle until it is reached.

from fpsgl.core.common cimport int32_t
from fpsgl.core.mover cimport IdList
from fpsgl.core.navigation.navmesh cimport NO_INDEX, NavData, NavLink, NavTriangle, UNCARVED, WALK_LINK, append_index


cdef inline int label_triangle(const NavData* nav, IdList* stack, int32_t triangle, int32_t* labels,
                               int32_t label) except -1:
    if triangle != NO_INDEX and labels[triangle] == NO_INDEX and nav.triangles[triangle].carving == UNCARVED:
        labels[triangle] = label
        append_index(stack, triangle)
    return 0


cdef inline int flood_mesh(const NavData* nav, IdList* stack, int32_t start, bint by_any_link, int32_t* labels,
                           int32_t label) except -1:
    cdef const NavTriangle* triangle
    cdef int32_t side, link
    stack.count = 0
    label_triangle(nav, stack, start, labels, label)
    while stack.count:
        stack.count -= 1
        triangle = &nav.triangles[stack.ids[stack.count]]
        for side in range(3):
            label_triangle(nav, stack, triangle.twin[side] >> 2, labels, label)
        link = triangle.first_link
        while link != NO_INDEX:
            if by_any_link or nav.links[link].kind == WALK_LINK:
                label_triangle(nav, stack, nav.links[link].end_piece, labels, label)
            link = nav.links[link].next_link
    return 0


cdef inline int flood_back(const NavData* nav, IdList* stack, int32_t goal, int32_t* labels) except -1:
    """Labels with 0 all that has a way to the goal."""
    cdef const NavLink* link
    cdef bint grew = True
    cdef int32_t i
    flood_mesh(nav, stack, goal, False, labels, 0)
    while grew:
        grew = False
        for i in range(nav.link_count):
            link = &nav.links[i]
            if link.start_piece != NO_INDEX and labels[link.start_piece] == NO_INDEX and labels[link.end_piece] == 0:
                flood_mesh(nav, stack, link.start_piece, False, labels, 0)
                grew = True
    return 0
