# Foot IK: moves the feet of a pose that was made for level ground on to the ground that is there.
# A swinging foot picks a foothold where its cycle will land it, and rises in time to clear whatever lies between. A
# planted one rests on the highest thing under its sole. The pelvis comes down until both legs reach.

from fpsgl.core.common cimport (INFINITY, Vec3, add, along, clamp, dot, exponential, fabs, flattened, floor, length,
                                memset, negated, raised, scaled, sin_cos_degrees, sub, vec3)
from fpsgl.core.skeletal.blending cimport vector_between
from fpsgl.core.skeletal.footholds cimport FootGround, SolePlace, choose_foothold, height_under, slope_under
from fpsgl.core.skeletal.hierarchy cimport NodeColumns
from fpsgl.core.skeletal.legs cimport (FootPlacement, Leg, LegPose, LegRig, NEGLIGIBLE_SHIFT, SOLE_POINTS, bone_point,
                                       highest_pelvis, moved_with_foot, tilt_foot, toes_towards, turned_about_y)

cdef extern from *:
    # Lengths are in body heights.
    const double HIGHEST_STEP "(0.2)"
    const double DEEPEST_STANDING "(0.2)"  # under the capsule: lower ground is a drop, and no foot reaches for it
    const double DEEPEST_MOVING "(0.4)"
    const double FURTHEST_LIFT "(0.5)"  # of a foot
    const double TELEPORT_DISTANCE "(1.0)"
    const double PATH_SPACING "(0.06)"
    const double REPLAN_DRIFT "(0.015)"  # how far a landing may drift before its foothold is chosen again,
    const double COMMITTED_SWING "(0.7)"  # until this far through the swing
    const double FOOT_CLIMB_RATE "(1.1)"  # these three are a second, at most; it also climbs as fast as the body goes
    const double FOOT_SHIFT_RATE "(0.9)"
    const double SHUFFLE_RATE "(0.3)"
    const double LINED_UP "(0.7)"  # of what is left of a swing: by then the foot is in line with its foothold
    const double KICK_SAG "(0.6)"  # of a high kick, which is left out where the ground has raised the foot already
    const double ANTICIPATION "(0.8)"  # of a swing: by then the pelvis is on its way down to a lower foothold
    const double DEEPEST_BEND "(1.1)"  # of a leg's length: legs too short for a step do not sink the body into it
    const double LEG_SLACK "(0.12)"  # that is kept in the legs, for the difference in the feet's heights
    const double MOST_LEG_SLACK "(0.03)"
    # Seconds.
    const double TILT_DAMPING "(0.04)"
    const double RELEASE_DAMPING "(0.07)"
    const double PELVIS_DAMPING "(0.11)"
    const double QUICKEST_LIFT "(0.07)"
    # Turning on the spot, in degrees from a foot to the body: it steps, steps if the body has stopped, or is dragged.
    const double STEP_AT "(24.0)"
    const double SETTLE_AT "(7.0)"
    const double WIDEST_TWIST "(65.0)"
    const double TURN_STEP_SECONDS "(0.24)"
    const double TURN_STEP_LIFT "(0.04)"

cdef enum:
    MOST_PATH_SAMPLES = 14

ctypedef struct Footfall:  # as in animation/locomotion.py
    bint swings
    double seconds
    double swung
    double ahead
    double right
    double back

ctypedef struct Foot:
    double floor  # the height that stands for the clip's floor,
    double under  # and that of the real ground
    double sag  # what it leaves out of the clip's own lift
    Vec3 shift  # level
    Vec3 slope
    double twist
    bint is_stepping
    double stepped  # from 0 to 1, through a step on the spot
    bint is_planned
    Vec3 planned  # the landing for which `hold` was chosen
    Vec3 middle  # of its sole, in the last frame of a swing
    SolePlace hold

ctypedef struct Feet:
    bint follows  # on from the last frame
    Foot feet[2]
    Vec3 position
    double yaw
    double size
    double pelvis
    double climb_rate
    LegPose now
    LegPose before

ctypedef struct BodyMotion:  # one frame of a body's motion
    Vec3 position
    double yaw
    double size
    double speed
    double capsule_height  # of its lowest point
    double carried_turn  # degrees, by a platform
    double dt
    bint on_ground
    bint standing
    Footfall footfalls[2]


cdef inline double within(double value, double limit) noexcept nogil:
    return clamp(value, -limit, limit)


cdef inline double caught_up(double dt, double damping) noexcept nogil:
    return 1 - exponential(-dt / damping)


cdef inline double eased(double t) noexcept nogil:
    return 1 if t >= 1 else t * t * (3 - 2 * t)


cdef inline double read_sole(NodeColumns* nodes, const Leg* leg, const Foot* foot, Vec3 position,
                             Vec3* sole) noexcept nogil:
    """Its points as they would be on a floor at the body's own level. Returns how far the clip has lifted them."""
    cdef double lowest_point = INFINITY
    cdef Vec3 slope
    cdef int i
    for i in range(SOLE_POINTS):
        sole[i] = bone_point(nodes, leg.sole_bones[i], leg.sole[i])
        lowest_point = min(lowest_point, sole[i].y)
    if fabs(foot.slope.x) + fabs(foot.slope.z) > NEGLIGIBLE_SHIFT:
        slope = turned_about_y(foot.slope, -foot.twist)
        tilt_foot(nodes, leg.end, slope)
        for i in range(SOLE_POINTS):
            sole[i] = bone_point(nodes, leg.sole_bones[i], leg.sole[i])
        tilt_foot(nodes, leg.end, negated(slope))
    if fabs(foot.shift.x) + fabs(foot.shift.z) + fabs(foot.twist) > NEGLIGIBLE_SHIFT:
        for i in range(SOLE_POINTS):
            sole[i] = moved_with_foot(sole[i], position, foot.shift, foot.twist)
    return max(lowest_point - position.y, 0)


cdef inline double swing_foot(Foot* foot, const FootGround* ground, const BodyMotion* motion, const Footfall* footfall,
                              Vec3 middle, double sole, double lift, double dt) noexcept nogil:
    """Steers a foot towards its foothold, and returns the height that its floor should have next."""
    cdef Vec3 toes = toes_towards(motion.yaw)
    cdef Vec3 landing = along(along(motion.position, toes, footfall.ahead - footfall.back),
                              toes_towards(motion.yaw - 90), footfall.right)
    cdef Vec3 way = flattened(sub(add(landing, foot.shift), middle))
    cdef double size = motion.size, distance = length(way), samples = -floor(-distance / (PATH_SPACING * size))
    cdef int i, count = max(<int>samples, 1) if samples < MOST_PATH_SAMPLES else MOST_PATH_SAMPLES
    cdef double spacing = distance / count, reach = max(HIGHEST_STEP * size, spacing), found
    cdef double path[MOST_PATH_SAMPLES + 1]
    path[0] = foot.under
    for i in range(count):  # each ray starts a step above the last one's hit, so it goes up stairs, but not up walls
        found = height_under(ground, along(middle, way, (i + 1.0) / count), path[i] + reach, path[i] - reach)
        path[i + 1] = found if found > -INFINITY else path[i]
    cdef double moved = length(flattened(sub(middle, foot.middle))) if foot.is_planned else 0
    cdef bint drifted = length(flattened(sub(foot.planned, landing))) > REPLAN_DRIFT * size
    if not foot.is_planned or (drifted and footfall.swung < COMMITTED_SWING):
        foot.is_planned, foot.planned = True, landing
        foot.hold = choose_foothold(ground, vec3(landing.x, path[count], landing.z), toes, sole, HIGHEST_STEP * size)
    else:
        foot.hold.place.y += ground.rise
    cdef Vec3 hold = foot.hold.place if foot.hold.found else vec3(foot.planned.x, path[count], foot.planned.z)
    cdef double share = min(dt / max(LINED_UP * footfall.seconds, NEGLIGIBLE_SHIFT), 1)
    foot.shift.x += within((hold.x - foot.planned.x - foot.shift.x) * share, FOOT_SHIFT_RATE * size * dt)
    foot.shift.z += within((hold.z - foot.planned.z - foot.shift.z) * share, FOOT_SHIFT_RATE * size * dt)
    # It follows the convex hull of the ground ahead, by how far it has really moved: each clip has its own timing.
    # A foot that is late for its height makes it up by the fourth power of its swing.
    foot.middle, share = middle, moved / (moved + distance + NEGLIGIBLE_SHIFT)
    if dt < INFINITY:
        share = max(share, dt / max(footfall.seconds, dt) * (footfall.swung * footfall.swung)
                    * (footfall.swung * footfall.swung))
    cdef double gap, rise = (hold.y - foot.floor) * min(share, 1)
    cdef double grade = fabs(dot(foot.slope, way)) / (distance + NEGLIGIBLE_SHIFT)
    # The toes reach an edge half a sole early, the heel leaves it as late, and it is anywhere between samples.
    cdef double margin = sole / 2 + spacing, highest_step = max(hold.y, foot.under) + HIGHEST_STEP * size
    for i in range(count):
        gap = min(path[i], highest_step) - grade * margin - (1 - KICK_SAG) * lift - foot.floor
        if gap > 0:
            share = max(moved, motion.speed * dt) / max(i * spacing - margin, NEGLIGIBLE_SHIFT)
            rise = max(rise, gap * min(share, dt / QUICKEST_LIFT, 1))
        elif i * spacing + margin < distance:
            rise = max(rise, gap * moved / (moved + i * spacing + margin))
    return foot.floor + rise


cdef inline void shuffle_foot(Foot* foot, const FootGround* ground, const BodyMotion* motion, Vec3 middle, double sole,
                              double dt) noexcept nogil:
    """A foot that has stopped across an edge slides on to one side of it."""
    cdef Vec3 home = sub(middle, foot.shift), toes = toes_towards(motion.yaw + foot.twist)
    if not foot.hold.found or length(flattened(sub(foot.hold.place, middle))) > NEGLIGIBLE_SHIFT:
        foot.hold = choose_foothold(ground, home, toes, sole, HIGHEST_STEP * motion.size)
    cdef Vec3 way = sub(foot.hold.place if foot.hold.found else home, middle)
    foot.shift.x += within(way.x, SHUFFLE_RATE * motion.size * dt)
    foot.shift.z += within(way.z, SHUFFLE_RATE * motion.size * dt)


cdef inline void place_foot(Feet* feet, int side, NodeColumns* nodes, const LegRig* rig, const FootGround* ground,
                            const BodyMotion* motion, double dt) noexcept nogil:
    cdef Foot* foot = &feet.feet[side]
    cdef const Footfall* footfall = &motion.footfalls[side]
    cdef Vec3 sole[SOLE_POINTS]
    cdef double lift = read_sole(nodes, &rig.legs[side], foot, motion.position, sole)
    cdef double size = motion.size, level = motion.position.y, height, goal, under = -INFINITY, sunk = -INFINITY
    cdef double top = max(foot.under, level + feet.pelvis) + HIGHEST_STEP * size
    cdef double bottom = motion.capsule_height - (DEEPEST_STANDING if motion.standing else DEEPEST_MOVING) * size
    cdef int i
    for i in range(SOLE_POINTS):
        height = height_under(ground, sole[i], top, bottom)
        under, sunk = max(under, height), max(sunk, height - sole[i].y)
    foot.under = min(under, level + FURTHEST_LIFT * size) if under > -INFINITY else level
    foot.sag = min(KICK_SAG * lift, max(foot.floor - level - feet.pelvis, 0))
    cdef Vec3 slope, middle = raised(flattened(scaled(add(sole[0], sole[SOLE_POINTS - 1]), 0.5)), foot.under)
    if footfall.swings:
        goal = swing_foot(foot, ground, motion, footfall, middle, rig.foot_length * size, lift, dt)
        goal = max(goal, level + sunk + foot.sag)
        slope = foot.hold.slope if foot.hold.found and footfall.swung > 0.5 else foot.slope
    else:
        goal = level + sunk + lift + foot.sag if under > -INFINITY else level
        slope, foot.is_planned = slope_under(ground, middle, top, bottom), False
        if motion.standing:
            shuffle_foot(foot, ground, motion, middle, rig.foot_length * size, dt)
    height = foot.floor + within(goal - foot.floor, (FOOT_CLIMB_RATE * size + motion.speed) * dt)
    foot.floor = level + within(height - level, FURTHEST_LIFT * size)
    foot.slope = vector_between(foot.slope, slope, caught_up(dt, TILT_DAMPING))


cdef inline void release_foot(Foot* foot, double level, double risen, double dt) noexcept nogil:
    cdef double kept = 1 - caught_up(dt, RELEASE_DAMPING)
    foot.floor, foot.under, foot.is_planned = level + (foot.floor + risen - level) * kept, level, False
    foot.sag, foot.shift, foot.slope = kept * foot.sag, scaled(foot.shift, kept), scaled(foot.slope, kept)


cdef inline void turn_on_the_spot(Foot* feet, double turned, bint standing, double dt) noexcept nogil:
    """Each foot stays as it was while the body turns over it, until it takes its turn to step."""
    cdef Foot* foot
    cdef double before
    cdef int side
    for side in range(2):
        foot = feet + side
        if foot.is_stepping:
            before, foot.stepped = foot.stepped, foot.stepped + (dt + fabs(turned) / 360) / TURN_STEP_SECONDS
            foot.twist = (foot.twist - turned) * (1 - eased(foot.stepped)) / (1 - eased(before))
            if not foot.stepped < 1 - NEGLIGIBLE_SHIFT:
                foot.is_stepping, foot.stepped = False, 0
        elif standing:
            foot.twist = within(foot.twist - turned, WIDEST_TWIST)
        else:
            foot.twist *= 1 - caught_up(dt, RELEASE_DAMPING)
    if standing and not (feet[0].is_stepping or feet[1].is_stepping):
        side = 0 if feet[0].twist < 0 else 1  # the foot on the inside of the turn leads
        foot = feet + (1 - side if fabs(feet[1 - side].twist) > fabs(feet[side].twist) else side)
        foot.is_stepping = fabs(foot.twist) > (STEP_AT if fabs(turned) > NEGLIGIBLE_SHIFT else SETTLE_AT)


cdef inline void carry_pelvis(Feet* feet, double leg_length, double risen, double limit, double coming,
                              double dt) noexcept nogil:
    """It climbs steadily where the capsule jolts, and sinks early, so that a leg seldom has to pull it down."""
    cdef double left = feet.feet[0].floor - feet.position.y, right = feet.feet[1].floor - feet.position.y
    cdef double slack = min(LEG_SLACK * fabs(left - right), MOST_LEG_SLACK * feet.size)
    cdef double share = caught_up(dt, PELVIS_DAMPING)
    feet.climb_rate += (risen / dt - feet.climb_rate) * share
    feet.pelvis -= risen - feet.climb_rate * dt
    feet.pelvis += (min((left + right) / 2, coming, limit - slack) - feet.pelvis) * share
    feet.pelvis = max(min(feet.pelvis, limit), max(left, right) - DEEPEST_BEND * leg_length)


cdef inline void advance_feet(Feet* feet, NodeColumns* nodes, const LegRig* rig, const FootGround* ground,
                              const BodyMotion* motion) noexcept nogil:
    """Reads the animated pose, whose legs face the motion's yaw."""
    cdef double dt = motion.dt, size = motion.size, level = motion.position.y, drop, lift, cosine
    cdef double limit = INFINITY, coming = INFINITY  # where the pelvis must be for the next landing
    cdef bint jumped = not (feet.follows and length(sub(motion.position, feet.position))
                            <= TELEPORT_DISTANCE * size + 2 * motion.speed * dt)
    cdef const Footfall* footfall
    cdef Foot* foot
    cdef int side
    if jumped:
        memset(feet, 0, sizeof(Feet))
        feet.follows, feet.position, feet.yaw = True, motion.position, motion.yaw
        feet.feet[0].floor = feet.feet[0].under = feet.feet[1].floor = feet.feet[1].under = level
    cdef double turned = motion.yaw - feet.yaw - motion.carried_turn, risen = level - feet.position.y
    turned -= 360 * floor(turned / 360 + 0.5)
    feet.position, feet.yaw, feet.size, feet.before = motion.position, motion.yaw, size, feet.now
    turn_on_the_spot(feet.feet, turned, motion.on_ground and motion.standing, dt)
    for side in range(2):
        foot, footfall = &feet.feet[side], &motion.footfalls[side]
        if motion.on_ground:
            foot.floor += ground.rise
            place_foot(feet, side, nodes, rig, ground, motion, INFINITY if jumped else dt)
            drop = foot.hold.place.y - level - feet.climb_rate * footfall.seconds
            if footfall.swings and foot.hold.found and drop < -NEGLIGIBLE_SHIFT:
                coming = min(coming, drop * min(footfall.swung / ANTICIPATION, 1))
        else:
            release_foot(foot, level, risen, dt)
        sin_cos_degrees(180 * foot.stepped, &lift, &cosine)
        lift = foot.floor - foot.sag - level + TURN_STEP_LIFT * size * lift
        feet.now.feet[side] = FootPlacement(raised(foot.shift, lift), foot.twist, foot.slope)
        limit = min(limit, highest_pelvis(nodes, &rig.legs[side], rig.leg_length * size, motion.position,
                                          &feet.now.feet[side]))
    if motion.on_ground:
        carry_pelvis(feet, rig.leg_length * size, risen - ground.rise, limit, coming, dt)
    else:
        feet.pelvis, feet.climb_rate = min(feet.pelvis * (1 - caught_up(dt, RELEASE_DAMPING)), limit), 0
    feet.now.pelvis = feet.pelvis
    if jumped:
        feet.before = feet.now
