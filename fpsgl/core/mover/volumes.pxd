# Water and ladders: triggers that change how a character moves, and report nothing.

from fpsgl.core.common cimport Box, Vec3, box_of_capsule, uint32_t, vec3
from fpsgl.core.geometry cimport TreeWalk, next_item, start_walk
from fpsgl.core.space cimport Shape, Space, TRIGGER, box_shape_holds, shape_bounds
from fpsgl.core.mover.body cimport Controller
from fpsgl.core.mover.triggers cimport TriggerVolume, WATER

cdef extern from *:
    const double LADDER_REACH "0.2"  # metres round a ladder within which it can be taken hold of


cdef inline bint is_water(const Shape* shape) noexcept nogil:
    return shape.kind == TRIGGER and (<const TriggerVolume*>shape).kind == WATER


cdef inline const Shape* water_at(const Space* space, uint32_t mask, Vec3 point, double above,
                                  double* depth) noexcept nogil:
    """The water that holds the point or is within `above` over it, and how far under its surface the point is."""
    cdef const Shape* found = NULL
    cdef const Shape* shape
    cdef Box bounds
    cdef TreeWalk walk
    depth[0] = 0
    start_walk(&walk, &space.trees[<int>TRIGGER], box_of_capsule(point, above, 0))
    while (shape := <const Shape*>next_item(&walk)) != NULL:
        if not (is_water(shape) and shape.layer & mask):
            continue
        bounds = shape_bounds(shape)
        if bounds.low.y <= point.y + above and box_shape_holds(shape, vec3(point.x, shape.pose.position.y, point.z)):
            if bounds.high.y - point.y > depth[0] or bounds.high.y - point.y == depth[0] > 0 and shape.id < found.id:
                found, depth[0] = shape, bounds.high.y - point.y
    return found


cdef inline const Shape* water_round(const Space* space, const Controller* controller, double* depth) noexcept nogil:
    """Water that only its head is in, as under a pool's floor, does not count."""
    depth[0] = 0
    if controller.triggers.count == 0 or space.water_count == 0:
        return NULL
    return water_at(space, controller.body.mask, controller.body.position, controller.body.height / 2, depth)
