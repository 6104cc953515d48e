# The Python face of a camera that follows a motor.

from fpsgl.core.common cimport along, as_tuple, vec3
from fpsgl.core.control cimport MotorData, lerp
from fpsgl.core.cameras cimport (CameraData, CameraRay, CameraState, Head, SpringArm, advance_head, camera_ray_at,
                                 clear_fraction, ease_reach, field_of_view, follow_body, read_arm_tuning,
                                 read_head_tuning, zoom_arm)
# Uses arguments, collider, motor, saving, world


@cython.final
cdef class FollowCamera:
    """Head bob, dip and FOV kick in first person, and a spring arm in third. A motor may have any number."""
    cdef CameraData data
    cdef Motor motor

    def __cinit__(self, Motor motor not None, settings):
        self.motor = motor
        self.tune(settings)
        self.cut()

    def tune(self, settings):
        cdef double distance = self.data.arm.distance
        read_head_tuning(settings, &self.data.head)
        read_arm_tuning(settings, &self.data.arm)
        if distance != self.data.arm.distance:
            self.data.now.arm.zoom = self.data.arm.distance
        self.zoom(0)

    def zoom(self, notches):
        zoom_arm(&self.data.now.arm, &self.data.arm, read_input(notches, "notches"))

    def cut(self):
        """Leaves nothing to ease or blend, as after a teleport."""
        cdef Head* head = &self.data.now.head
        head.eye_height, head.bob_weight, head.dip_left = self.motor.data.gaits[self.motor.gait].eye_height, 0, 0
        self.data.before.head = head[0]
        self.reset_arm()

    def reset_arm(self):
        cdef double zoom = self.data.now.arm.zoom
        self.data.before.arm = self.data.now.arm = SpringArm(vec3(0, 0, 0), zoom, zoom, 0, 1)

    def follow(self):
        """Call it after each of the motor's ticks."""
        cdef const MotorData* motor = &self.motor.data
        cdef CameraRay line
        self.data.before = self.data.now
        advance_head(&self.data.now.head, &self.data.head, motor)
        if motor.state.third_person:
            follow_body(&self.data.now.arm, &self.data.arm, motor.state.travel, motor.command.aim, motor.command.dt)
            line = camera_ray_at(&self.data, motor, self.motor.character.body, 1)
            ease_reach(&self.data.now.arm, &self.data.arm, self.clear_fraction(&line, 1), motor.command.dt)

    cdef double clear_fraction(self, const CameraRay* line, double most) except -1:
        cdef World world = self.motor.character._world
        if world is not None:
            world.check_readable()
        return clear_fraction(NULL if world is None
                              else &world.space, &self.motor.character.controller, &self.motor.data.state, line, most)

    def view(self, alpha):
        """Position, rotation, field of view, and the metres round the position that are free."""
        cdef double at = read_number(alpha, "alpha", 0, 1)
        cdef CameraRay line = camera_ray_at(&self.data, &self.motor.data, self.motor.character.body, at)
        cdef double reach = self.clear_fraction(&line, lerp(self.data.before.arm.reach, self.data.now.arm.reach, at)
                                                if self.motor.third_person else 1)
        cdef double kick = lerp(self.data.before.head.fov_kick, self.data.now.head.fov_kick, at)
        return (as_tuple(along(line.anchor, line.offset, reach)), quat_tuple(line.rotation),
                field_of_view(&self.data.head, kick), line.clearance)

    @property
    def eye_height(self):
        return self.data.now.head.eye_height

    def save(self):
        return (<const char*>&self.data.before)[:2 * sizeof(CameraState)]

    def load(self, bytes data not None):
        cdef CameraState states[2]
        if not (unpack(data, states, sizeof(states)) and are_sane(<double*>states, sizeof(states) // sizeof(double))):
            raise ValueError("the snapshot is damaged")
        self.data.before, self.data.now = states[0], states[1]
