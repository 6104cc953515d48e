"""Each engine's character controller behind one call, with the same capsule, step and slope limit.

`follow` makes a route's moves. Peers take its horizontal wishes, restarts and jumps, and fall by their own ground."""

import math

import numpy as np

import fpsgl
from benchmarks.core.levels import Level
from fpsgl.profiler.route import DT, GRAVITY

RADIUS, HEIGHT, STEP, SLOPE = 0.3, 1.8, 0.3, math.radians(45)
Moves = list[tuple[list[float] | None, float, float, float]]  # a restart or None, x, z, and a jump's speed or 0


def moves_of(level: Level, count: int) -> Moves:
    route = level.route
    rises = route.velocities[:, 1]
    jumps = np.where((rises > 0) & (rises > np.roll(rises, 1)), rises, 0)
    rows = zip(route.feet.tolist(), route.restarts, route.velocities.tolist(), jumps.tolist(), strict=True)
    every = [(foot if restart else None, x, z, jump) for foot, restart, (x, _, z), jump in rows]
    starts = np.flatnonzero(route.restarts)
    legs = np.split(np.arange(len(every)), starts[1:])
    return [every[row] for leg in legs[:: max(1, len(every) // count)] for row in leg]


class Fpsgl:
    def __init__(self, level: Level) -> None:
        self.body = fpsgl.Character(level.world(), level.spawn, RADIUS, HEIGHT, STEP, layer=0)

    def follow(self, moves: Moves) -> None:
        body, rise = self.body, 0.0
        for restart, x, z, jump in moves:
            if restart:
                body.teleport(restart)
            rise = jump or (0.0 if restart or body.grounded else rise) - GRAVITY * DT
            body.move((x, rise, z), DT)
            self.position = body.position


class Rapier:
    def __init__(self, level: Level) -> None:
        import rapier3d

        self.api, self.world = rapier3d, rapier3d.PhysicsWorld()
        self.world.add_collider(rapier3d.Collider.trimesh(level.vertices, level.triangles, None))
        self.world.update_query_pipeline()
        self.capsule = rapier3d.SharedShape.capsule_y(HEIGHT / 2 - RADIUS, RADIUS)

    def follow(self, moves: Moves) -> None:
        metres = self.api.CharacterLength.absolute
        move = self.api.KinematicCharacterController(
            offset=metres(0.01),
            snap_to_ground=metres(STEP),
            autostep=self.api.CharacterAutostep(metres(STEP), metres(0.1), False),
            max_slope_climb_angle=SLOPE,
            min_slope_slide_angle=SLOPE,
        ).move_shape
        queries, pose, capsule = self.world.query_pipeline, self.api.Isometry3.from_translation, self.capsule
        at_x = at_y = at_z = rise = 0.0
        grounded = False
        for restart, x, z, jump in moves:
            if restart:
                at_x, at_y, at_z, rise = restart[0], restart[1] + HEIGHT / 2, restart[2], 0.0
            rise = jump or (0.0 if grounded else rise - GRAVITY * DT)  # pressing it into the ground would slow it
            done = move(DT, None, None, queries, capsule, pose(at_x, at_y, at_z), (x * DT, rise * DT, z * DT))
            step, grounded = done.translation, done.grounded
            at_x, at_y, at_z = at_x + step.x, at_y + step.y, at_z + step.z


class Bullet:
    """Through Panda3D, where z is up."""

    def __init__(self, level: Level) -> None:
        from panda3d import bullet, core

        points, indices, mesh = core.PTA_LVecBase3f(), core.PTA_int(), bullet.BulletTriangleMesh()
        points.set_data(np.ascontiguousarray(level.vertices[:, [2, 0, 1]]).tobytes())
        indices.set_data(level.triangles.tobytes())
        mesh.add_array(points, indices, False)
        solid = bullet.BulletRigidBodyNode()
        solid.add_shape(bullet.BulletTriangleMeshShape(mesh, dynamic=False))
        node = bullet.BulletCharacterControllerNode(bullet.BulletCapsuleShape(RADIUS, HEIGHT - 2 * RADIUS), STEP)
        node.set_max_slope(SLOPE)
        node.set_gravity(GRAVITY)
        self.world, self.path, self.vector = bullet.BulletWorld(), core.NodePath(node), core.Vec3
        self.world.attach(solid)
        self.world.attach(node)

    def follow(self, moves: Moves) -> None:
        node = self.path.node()
        for restart, x, z, jump in moves:
            if restart:
                self.path.set_pos(restart[2], restart[0], restart[1] + HEIGHT / 2)
            if jump:
                node.set_jump_speed(jump)
                node.do_jump()
            node.set_linear_movement(self.vector(z, x, 0), False)
            self.world.do_physics(DT, 1, DT)
            self.position = self.path.get_pos()
