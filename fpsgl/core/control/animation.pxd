# The parameters that an animator reads. They are simulated, so that footsteps can fall on foot plants in a replay too.

from fpsgl.core.common cimport flattened, floor, length
from fpsgl.core.mover cimport CharacterBody
from fpsgl.core.control.easing cimport damped, linear_at
from fpsgl.core.control.gait cimport Gait
from fpsgl.core.control.heading cimport Intent
from fpsgl.core.control.stride cimport MOVING_SPEED

cdef extern from *:
    const double LEG_OFFSET "0.2"  # of a cycle: the leg that is about to plant already leads

ctypedef struct AnimationTuning:
    double damping_time
    double speed_multiplier

ctypedef struct Animation:
    double forward
    double turn
    double speed
    double cycles  # never wrapped; the left foot plants at whole numbers, and the right at halves
    double jump_leg


cdef inline bint advance_animation(Animation* animation, const AnimationTuning* tuning, const Gait* gait,
                                   const Intent* intent, const CharacterBody* body, double stride_cycles,
                                   double dt) noexcept nogil:
    """`stride_cycles` paces a gait that has no clips. Returns whether a foot planted."""
    cdef double halves = floor(2 * animation.cycles), leading
    animation.forward = damped(animation.forward, intent.forward, tuning.damping_time, dt)
    animation.turn = damped(animation.turn, intent.turn, tuning.damping_time, dt)
    animation.speed = length(flattened(body.velocity))
    if not body.grounded:
        return False
    if animation.speed > MOVING_SPEED:
        if gait.cycle_length.count:
            stride_cycles = animation.speed * dt / linear_at(&gait.cycle_length, animation.speed)
        animation.cycles += stride_cycles * tuning.speed_multiplier
    leading = animation.cycles + LEG_OFFSET
    animation.jump_leg = animation.forward if leading - floor(leading) < 0.5 else 0 - animation.forward
    return floor(2 * animation.cycles) != halves
