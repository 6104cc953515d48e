# The second stage: members move on any thread, each in a copy of the space whose only characters are its neighbours.
# Shapes stay where they were until the commit, so the space is only read.

from fpsgl.core.common cimport Box, INFINITY, box_grown, box_holds, boxes_overlap, int32_t, memset, vec3
from fpsgl.core.geometry cimport NO_NODE, TreeNode, join
from fpsgl.core.space cimport CHARACTER, CHARACTERS, Contact, NO_SHAPE, Shape, Space, shape_bounds
from fpsgl.core.mover cimport (BAND, CONTACT_DISTANCE, Controller, JOSTLED, Mover, catch_up_with_edits, lower_centre,
                               move_controller, overlaps, start_mover, unsettle)
from fpsgl.core.crowds.atomics cimport Stage, claim, store_release, wait_for
from fpsgl.core.crowds.members cimport CrowdTick, MAX_CROWD_NEIGHBOURS, Member, Occupant, occupant_box
from fpsgl.core.crowds.neighbours cimport reach_of

cdef enum:
    CLAIM = 8  # members that a thread takes at a time

ctypedef struct Schedule:
    int32_t* order  # rows, each after its neighbours with lower rows
    int32_t* levels  # of each row: the length of its longest chain of such neighbours
    int32_t* starts  # of each level in the order
    Stage stage
    Space space  # as it was before lead_proxies

ctypedef struct Neighbourhood:  # a thread's own
    Space space
    TreeNode nodes[2 * MAX_CROWD_NEIGHBOURS]
    Shape stand_ins[MAX_CROWD_NEIGHBOURS]


cdef inline void sort_by_level(const CrowdTick* tick, Schedule* schedule) noexcept nogil:
    """Members of one level never wait for each other. In row order, a tight formation would be one long queue."""
    cdef const Member* member
    cdef int32_t row, level, i, total = 0
    memset(schedule.starts, 0, tick.count * sizeof(int32_t))
    for row in range(tick.count):
        member, level = &tick.members[row], 0
        for i in range(member.neighbour_count if member.speculates else 0):
            if member.neighbours[i] < row:
                level = max(level, schedule.levels[member.neighbours[i]] + 1)
        schedule.levels[row] = level
        schedule.starts[level] += 1
    for level in range(tick.count):
        schedule.starts[level], total = total, total + schedule.starts[level]
    for row in range(tick.count):
        schedule.order[schedule.starts[schedule.levels[row]]] = row
        schedule.starts[schedule.levels[row]] += 1
    schedule.space = tick.space[0]


cdef inline void gather_neighbours(const CrowdTick* tick, int32_t row, Neighbourhood* near) noexcept nogil:
    """Their tree is a chain: each new leaf is joined to the root so far."""
    cdef Member* member = &tick.members[row]
    cdef Box reach = reach_of(&tick.occupants[row]), bounds
    cdef Occupant* neighbour
    cdef Shape* shape
    cdef int32_t i, leaf, root = NO_NODE, count = 0
    member.assumed_jostled = False
    for i in range(member.neighbour_count):
        neighbour, shape = &tick.occupants[member.neighbours[i]], &near.stand_ins[count]
        shape.id, shape.radius, shape.axis = neighbour.id, neighbour.radius, neighbour.axis
        shape.pose.position = neighbour.start
        if member.neighbours[i] < row:
            wait_for(&neighbour.finished)
            shape.pose.position = neighbour.end
            member.assumed_jostled |= neighbour.leans_on == tick.occupants[row].id
        bounds = box_grown(shape_bounds(shape), BAND)
        if boxes_overlap(&bounds, &reach):
            count += 1
            leaf = max(2 * count - 2, 1)
            near.nodes[leaf].box, near.nodes[leaf].item = bounds, shape
            if root != NO_NODE:
                join(near.nodes, leaf + 1, root, leaf)
            root = 2 * count - 1
    near.space.trees[<int>CHARACTER].root = root


cdef inline void speculate(const CrowdTick* tick, int32_t row, Neighbourhood* near) noexcept nogil:
    cdef Controller* controller = &tick.controllers[row]
    cdef Member* member = &tick.members[row]
    cdef Occupant* occupant = &tick.occupants[row]
    cdef Box reach = reach_of(occupant)
    cdef int32_t i
    gather_neighbours(tick, row, near)
    catch_up_with_edits(tick.space, controller)
    member.body, member.trigger_count = controller.body, controller.triggers.count
    for i in range(member.trigger_count):
        member.trigger_ids[i] = controller.triggers.ids[i]
    if member.assumed_jostled:
        unsettle(&controller.body, JOSTLED)
    member.searched, near.space.searched = occupant_box(occupant, occupant.start), &member.searched
    move_controller(&near.space, controller, tick.velocities[row], tick.dt, NULL, NULL)
    occupant.end, occupant.leans_on = lower_centre(&controller.body), find_leaned_on(&near.space, controller)
    member.is_stale = not box_holds(&reach, member.searched)


cdef inline int32_t find_leaned_on(const Space* space, Controller* controller) noexcept nogil:
    """The id of the character that make_way would have step aside."""
    cdef Mover mover
    cdef Contact hit
    if controller.body.placement != JOSTLED:
        return NO_SHAPE
    start_mover(&mover, space, controller, NULL, NULL)
    return hit.shape.id if overlaps(&mover, CHARACTERS, CONTACT_DISTANCE, &hit) else NO_SHAPE


cdef inline void speculate_all(const CrowdTick* tick, Schedule* schedule) noexcept nogil:
    """Every thread calls this. Members are claimed in order, so whoever is waited for is already under way."""
    cdef Neighbourhood near
    cdef int32_t i, row, start = 0, stop = 0
    memset(&near, 0, sizeof(Neighbourhood))
    near.nodes[<int>NO_NODE].box = Box(vec3(INFINITY, INFINITY, INFINITY), vec3(-INFINITY, -INFINITY, -INFINITY))
    near.space = schedule.space
    near.space.trees[<int>CHARACTER].nodes = near.nodes
    for i in range(MAX_CROWD_NEIGHBOURS):
        near.stand_ins[i].kind, near.stand_ins[i].layer = CHARACTER, tick.controllers.shape.layer
    while claim(&schedule.stage, tick.count, CLAIM, &start, &stop):
        for i in range(start, stop):
            row = schedule.order[i]
            if tick.members[row].speculates:
                speculate(tick, row, &near)
            store_release(&tick.occupants[row].finished, True)
