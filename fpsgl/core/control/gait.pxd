# One row of the table of gaits, as a player's step needs it.

from fpsgl.core.control.easing cimport CLOSED_GAP, Curve, read_curve
from fpsgl.core.control.locomotion cimport GaitTuning, read_gait_tuning

cdef extern from *:
    const double WALKING_PACE "0.5"

ctypedef struct Gait:
    GaitTuning motion
    double height
    double radius
    double eye_height
    double stride_factor
    double pace  # the animation's `forward` at full input
    double speed_at_half  # of its speed, when steering with `forward` at a half
    bint footsteps
    bint fov_kick
    bint in_air
    Curve cycle_length  # metres for two steps of the character's clips, by speed; no keys without a character


cdef inline int read_gait(object settings, str name, object strides, Gait* gait) except -1:
    row, walk = settings.gaits[name], settings.gaits["walk"]
    read_gait_tuning(settings, name, &gait.motion)
    gait.height, gait.radius = row.height, min(settings.body.radius, row.height / 2)
    gait.eye_height, gait.stride_factor = row.eye_height, row.stride_factor
    gait.pace, gait.speed_at_half = 1, 0.5
    if row.state == "walk":
        gait.pace, gait.speed_at_half = WALKING_PACE, 1
    elif row.state == "run" and row.speed > CLOSED_GAP:
        gait.speed_at_half = walk.speed / row.speed
    gait.footsteps, gait.fov_kick, gait.in_air = row.footsteps, row.fov_kick, row.in_air
    return read_curve(strides, &gait.cycle_length)
