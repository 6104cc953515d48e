# Props in water. Each eighth of a prop displaces its own weight of water, so a box rights itself.

from fpsgl.core.common cimport (RADIANS_PER_DEGREE, Vec3, along, clamp, cross, into, length, out_of, raised, scaled,
                                sqrt, sub, vec3)
from fpsgl.core.space cimport Shape, Space
from fpsgl.core.mover cimport water_at
from fpsgl.core.props.constraints cimport SolverBody
from fpsgl.core.props.rigid_body cimport RigidBody, box_extent, is_sphere

cdef extern from *:
    const double WATER_DENSITY "1000.0"
    const double LINEAR_DRAG "2.0"  # a second, for a prop as dense as water
    const double DRAG_COEFFICIENT "0.3"  # of the square of the speed, over the prop's radius
    const double ROLL_STIFFNESS "6.0"  # at most, of the stiffness up and down


cdef inline void float_prop(const Space* space, const RigidBody* prop, SolverBody* body, double dt) noexcept nogil:
    """The water is a damped spring, stepped implicitly, or a beach ball would be shot out of it."""
    cdef const Shape* shape = &prop.shape
    cdef double half_height = prop.inner if is_sphere(prop) else box_extent(prop.half,
                                                                            into(&shape.basis, vec3(0, 1, 0)))
    cdef double depth, wet = 0, part
    cdef Vec3 moment = vec3(0, 0, 0), arm
    cdef int i
    if water_at(space, prop.state.mask, raised(shape.pose.position, -half_height), half_height, &depth) == NULL:
        return
    cdef double volume = 8 * prop.half.x * prop.half.y * prop.half.z
    if is_sphere(prop):  # a spherical cap
        part = min(depth / (2 * half_height), 1.0)
        volume, wet = volume * 30 * RADIANS_PER_DEGREE, part * part * (3 - 2 * part)
    for i in range(0 if is_sphere(prop) else 8):
        arm = out_of(&shape.basis, vec3(prop.half.x * ((i & 1) - 0.5), prop.half.y * ((i >> 1 & 1) - 0.5),
                                        prop.half.z * ((i >> 2) - 0.5)))
        part = clamp((depth - half_height - arm.y) / half_height + 0.5, 0, 1) / 8
        wet, moment = wet + part, along(moment, arm, part)
    cdef double displaced = WATER_DENSITY * volume, ratio = displaced * body.inverse_mass
    cdef double stiffness = ratio * length(space.gravity) / half_height if wet < 1 else 0
    cdef double drag = ratio * sqrt(wet) * (LINEAR_DRAG + DRAG_COEFFICIENT * length(body.velocity) / prop.outer)
    cdef Vec3 velocity = along(body.velocity, along(body.acceleration, space.gravity, -ratio * wet), dt)
    velocity.y *= (1 + dt * drag) / (1 + dt * (drag + dt * stiffness))
    body.acceleration = scaled(sub(scaled(velocity, 1 / (1 + dt * drag)), body.velocity), 1 / dt)
    body.angular_velocity = scaled(
        along(body.angular_velocity, out_of(&body.response, cross(moment, space.gravity)), -displaced * dt),
        1 / (1 + dt * (drag + dt * ROLL_STIFFNESS * stiffness)))
    body.touched = wet < 1  # afloat, it can sleep
