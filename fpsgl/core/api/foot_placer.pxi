# One humanoid's foot IK, for animation/foot_ik.py.

from fpsgl.core.common cimport Vec3, fabs, memset
from fpsgl.core.skeletal cimport (BodyMotion, Feet, FootGround, Footfall, Leg, LegPose, LegRig, NEGLIGIBLE_SHIFT,
                                  SOLE_POINTS, advance_feet, leg_pose_between, moves_legs, pose_legs)
# Uses arguments, character, hits, saving, skeletal

cdef const double MAX_MOTION = 1e30


@cython.final
cdef class FootPlacer:
    cdef object rig
    cdef LegRig bones  # by their numbers in a poser
    cdef Feet feet

    def __cinit__(self, rig, bytes state=None):
        cdef Leg* leg
        cdef int side, i
        self.rig, self.bones.hips, self.bones.spine = rig, rig.hips, rig.spine[0]
        self.bones.leg_length, self.bones.foot_length = rig.leg_length, rig.foot_length
        for side in range(2):
            leg, chain = &self.bones.legs[side], rig.legs[side]
            leg.upper, leg.lower, leg.end, leg.is_detached = chain.upper, chain.lower, chain.end, chain.tip is not None
            leg.tip = read_offset(chain.tip or (0, 0, 0))
            for i in range(SOLE_POINTS):
                leg.sole_bones[i], leg.sole[i] = rig.soles[side][i].bone, read_offset(rig.soles[side][i].local)
        if state is not None and not unpack(state, &self.feet, sizeof(Feet)):
            raise ValueError("this is not the state of a FootPlacer")

    def __reduce__(self):
        return FootPlacer, (self.rig, (<char*>&self.feet)[:sizeof(Feet)])

    cdef int find_rows(self, Poser poser, LegRig* rows) except -1:
        cdef Leg* leg
        cdef int side, i
        rows[0] = self.bones
        rows.hips, rows.spine = poser.row_of(rows.hips), poser.row_of(rows.spine)
        for side in range(2):
            leg = &rows.legs[side]
            leg.upper, leg.lower, leg.end = poser.row_of(leg.upper), poser.row_of(leg.lower), poser.row_of(leg.end)
            for i in range(SOLE_POINTS):
                leg.sole_bones[i] = poser.row_of(leg.sole_bones[i])
        return 0

    def rest(self):
        memset(&self.feet.now, 0, sizeof(LegPose))
        self.feet.follows, self.feet.before = False, self.feet.now

    def advance(self, Poser poser not None, Character body not None, position, yaw, size, speed, bint on_ground,
                bint standing, tuple footfalls not None, tuple carried not None, dt):
        cdef BodyMotion motion
        cdef FootGround ground
        cdef LegRig rows
        cdef int side
        memset(&motion, 0, sizeof(BodyMotion))
        read_vector(position, "position", MAX_MOTION, &motion.position)
        motion.yaw, motion.size, motion.speed = read_motion(yaw), read_motion(size), read_motion(speed)
        motion.dt, motion.on_ground, motion.standing = read_motion(dt), on_ground, standing
        if not (motion.dt > 0 and motion.size > 0):
            raise ValueError("dt and size must be positive")
        left, right = footfalls
        for side in range(2):
            if (right if side else left) is not None:
                seconds, swung, ahead, aside, back = right if side else left
                motion.footfalls[side] = Footfall(True, seconds, swung, ahead, aside, back)
        lag, rise, turn = carried
        ground.lag, ground.rise, motion.carried_turn = read_offset(lag), read_motion(rise), read_motion(turn)
        if body._world is None:
            raise ValueError("this character is in no world")
        body._world.check_readable()
        _ignored = read_scope(body._world, body.body.mask, (body,), &ground.filter)
        motion.capsule_height = body.body.position.y
        self.find_rows(poser, &rows)
        advance_feet(&self.feet, &poser.hierarchy.nodes, &rows, &ground, &motion)

    def apply(self, Poser poser not None, position, yaw, hips_twist, rewind):
        cdef LegPose pose = leg_pose_between(self.feet.now, &self.feet.before, read_motion(rewind))
        cdef double heading = read_motion(yaw), twist = read_motion(hips_twist)
        cdef Vec3 axis = read_offset(position)
        cdef LegRig rows
        if moves_legs(&pose) or fabs(twist) >= NEGLIGIBLE_SHIFT:
            self.find_rows(poser, &rows)
            pose_legs(&poser.hierarchy.nodes, &rows, &pose, axis, heading, self.feet.size, twist)


cdef inline double read_motion(object value) except? -1:
    return read_number(value, "a motion's number", -MAX_MOTION, MAX_MOTION)
