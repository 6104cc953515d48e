# A camera that follows a motor, in first or third person, at any moment of the last tick. It only reads the motor.

from fpsgl.core.common cimport Vec3, clamp, length, raised, rotated, scaled, vec3
from fpsgl.core.space cimport Contact, QueryFilter, STATICS, SWEEP, Space
from fpsgl.core.mover cimport CharacterBody, Controller
from fpsgl.core.control cimport MotorData, MotorState, foot_at, lerp, view_rotation
from fpsgl.core.cameras.collision cimport CameraRay, cast_drawn, is_broad, past_thin_obstacles
from fpsgl.core.cameras.head cimport Head, HeadTuning, head_offset
from fpsgl.core.cameras.spring_arm cimport SpringArm, SpringArmTuning, arm_offset

cdef extern from *:
    const double EYE_CLEARANCE "0.1"

ctypedef struct CameraState:
    Head head
    SpringArm arm

ctypedef struct CameraData:
    CameraState before
    CameraState now
    HeadTuning head
    SpringArmTuning arm


cdef inline CameraRay camera_ray_at(const CameraData* camera, const MotorData* motor, const CharacterBody* body,
                                    double alpha) noexcept nogil:
    cdef const MotorState* state = &motor.state
    cdef CameraRay line
    cdef double eye_height = lerp(camera.before.head.eye_height + state.before.stride.step_lag,
                                  camera.now.head.eye_height + state.now.stride.step_lag, alpha)
    cdef double anchor_height = clamp(eye_height, body.radius, body.height - body.radius)
    line.rotation, line.alpha = view_rotation(&state.look, &motor.tuning.look, alpha), alpha
    line.anchor = raised(foot_at(state, body, alpha), anchor_height)
    if state.third_person:
        line.offset = arm_offset(&camera.before.arm, &camera.now.arm, &camera.arm, line.rotation, alpha)
    else:
        line.offset = head_offset(&camera.before.head, &camera.now.head, &camera.head,
                                  lerp(state.before.stride.total, state.now.stride.total,
                                       alpha) / motor.tuning.stride.step_interval,
                                  rotated(line.rotation, vec3(1, 0, 0)), alpha)
    line.clearance = min(camera.arm.clearance if state.third_person else EYE_CLEARANCE, body.radius)
    line.offset.y += eye_height - anchor_height
    return line


cdef inline double clear_fraction(const Space* space, Controller* controller, const MotorState* state,
                                  const CameraRay* line, double most) noexcept nogil:
    """How much of the way from the anchor the camera can go, up to `most`."""
    cdef double size = length(line.offset), radius = controller.body.radius, reach = size * most
    if size + line.clearance <= radius or size == 0 or state.noclip or space == NULL:
        return most
    cdef QueryFilter filter = QueryFilter(space, controller.body.mask, STATICS, NULL, 0, NULL, &controller.nearby, NULL)
    cdef Vec3 direction = scaled(line.offset, 1 / size)
    cdef Contact hit
    cdef double clear = cast_drawn(&filter, line, SWEEP, line.anchor, direction, reach, &hit)
    if clear < reach and state.third_person and not is_broad(&hit, 2 * radius):
        filter.nearby = NULL  # it serves no rays
        clear = past_thin_obstacles(&filter, line, direction, clear, reach, radius)
    return most if clear == reach else clear / size
