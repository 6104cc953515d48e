# The last stage, in row order on one thread. At each member's turn the space is just as if all had moved in turn.

from fpsgl.core.common cimport Box, INFINITY, Vec3, box_grown, box_holds, boxes_overlap, int32_t, memcmp
from fpsgl.core.geometry cimport TreeWalk, next_item, start_walk
from fpsgl.core.space cimport NO_SHAPE, PROP, Space, find_shape, shape_bounds, update_proxy
from fpsgl.core.mover cimport BAND, Controller, JOSTLED, SETTLED, match_shape, move_controller, unsettle
from fpsgl.core.props cimport push_props
from fpsgl.core.crowds.members cimport CrowdTick, Member, Occupant, PROBE_MARGIN, occupant_box, row_with_id
from fpsgl.core.crowds.neighbours cimport CellWalk, MAX_CANDIDATES, SpatialHash, cells_round, next_cells
from fpsgl.core.crowds.speculation cimport find_leaned_on


cdef inline void invalidate_near(const CrowdTick* tick, const SpatialHash* grid, int32_t row, Box box) noexcept nogil:
    """Higher rows that looked there did not see the truth."""
    cdef CellWalk walk = cells_round(grid, box_grown(box, PROBE_MARGIN))
    cdef Member* member
    cdef int32_t i, start = 0, stop = 0
    box = box_grown(box, BAND)
    while next_cells(&walk, &start, &stop):
        i = start
        while i < stop:
            member = &tick.members[grid.sorted[i]] if row < grid.sorted[i] < tick.count else NULL
            if member != NULL and member.speculates and boxes_overlap(&member.searched, &box):
                member.is_stale = True
            i = next_worth_a_look(grid, i)


cdef inline int32_t next_worth_a_look(const SpatialHash* grid, int32_t i) noexcept nogil:
    """Nobody in an overfull bucket has speculated."""
    cdef const int32_t* span = &grid.starts[grid.buckets[grid.sorted[i]]]
    return span[1] if span[1] - span[0] > MAX_CANDIDATES else i + 1


cdef inline bint looked_over_props(const Space* space, const Member* member) noexcept nogil:
    """Whether a prop is, or before a lift may have been, where it looked."""
    cdef Box column = member.searched
    cdef TreeWalk walk
    column.high.y = INFINITY
    start_walk(&walk, &space.trees[<int>PROP], column)
    return next_item(&walk) != NULL


cdef inline void move_in_turn(const CrowdTick* tick, int32_t row) noexcept nogil:
    """Takes back its speculative move, if it made one."""
    cdef Controller* controller = &tick.controllers[row]
    cdef Member* member = &tick.members[row]
    cdef int32_t i
    if member.speculates:
        controller.body, controller.triggers.count = member.body, member.trigger_count
        for i in range(member.trigger_count):
            controller.triggers.ids[i] = member.trigger_ids[i]
    if member.is_jostled:
        unsettle(&controller.body, JOSTLED)
    move_controller(tick.space, controller, tick.velocities[row], tick.dt, NULL, NULL)
    tick.occupants[row].leans_on = find_leaned_on(tick.space, controller)


cdef inline void commit_move(CrowdTick* tick, const SpatialHash* grid, int32_t row) noexcept nogil:
    cdef Controller* controller = &tick.controllers[row]
    cdef Member* member = &tick.members[row]
    cdef const Occupant* occupant = &tick.occupants[row]
    cdef int32_t other
    if (not member.speculates or member.is_stale or tick.has_lifted and looked_over_props(tick.space, member)
            or member.is_jostled != member.assumed_jostled and member.body.placement == SETTLED):
        move_in_turn(tick, row)
    match_shape(controller)
    if occupant.leans_on != NO_SHAPE:
        other = row_with_id(tick, occupant.leans_on)
        if other > row:
            tick.members[other].is_jostled = True
        else:
            unsettle(&(<Controller*>find_shape(tick.space, occupant.leans_on)).body, JOSTLED)
    if controller.push_count:
        tick.has_lifted |= push_props(tick.space, controller, tick.velocities[row], tick.dt)
    cdef Box bounds = shape_bounds(&controller.shape)
    if memcmp(&occupant.end, &controller.shape.pose.position, sizeof(Vec3)):
        invalidate_near(tick, grid, row, occupant_box(occupant, occupant.end))
    elif box_holds(&occupant.bounds, bounds):
        return
    invalidate_near(tick, grid, row, bounds)
    update_proxy(tick.space, &controller.shape, bounds)
