"""Players, props and triggers in a sealed room where a piston closes and opens, and the rules that they must keep."""

import numpy as np

import fpsgl
from fpsgl.control import PRESETS
from tests.core import brute_force
from tests.core.geometry import block, matrix, mesh

HALF, HEIGHT = 3.0, 4.0  # of the room
MAX_DEPTH = 0.001
MAX_PROP_DEPTH = 0.03
SETTINGS = [fpsgl.load_settings(name) for name in PRESETS]
ROOM = block((-HALF, HALF), (0, HEIGHT), (-HALF, HALF))


def turn(axis, degrees):
    return (*np.multiply(axis, np.sin(np.radians(degrees) / 2)), np.cos(np.radians(degrees) / 2))


class Machine:
    """A box that goes from one pose to another and back. `pose` takes the share of the way."""

    def __init__(self, world, low, high, pose):
        self.centre, self.half, self.pose = np.add(low, high) / 2, np.subtract(high, low) / 2, pose
        self.triangles = block(*zip(low, high, strict=True))
        self.platform = world.add_mesh(*mesh(self.triangles), kinematic=True)
        self.platform.teleport(*pose(0))

    def local(self, point):
        return np.subtract(point, self.platform.position) @ matrix(self.platform.rotation)

    def placed(self):
        return self.triangles @ matrix(self.platform.rotation).T + self.platform.position


def piston(world, rng):
    """It spans the room, so nothing can get round it. Its face is y = 0 in its own frame, with the room above."""
    gap, thickness = rng.choice([0, 0.05, rng.uniform(0, 1.5)]), rng.choice([0.002, 0.2, 3])
    kind, tilt = rng.choice(["lift", "roof", "door", "flap"]), rng.choice([0, 0, rng.uniform(0, 20)])
    poses = {
        "lift": lambda s: ((0, s * (HEIGHT - gap), 0), turn((1, 0, 0), s * tilt * gap / 6)),
        "roof": lambda s: ((0, HEIGHT - s * (HEIGHT - gap), 0), turn((1, 0, 0), 180 + s * tilt * gap / 6)),
        "door": lambda s: ((s * (2 * HALF - gap) - HALF, 0, 0), turn((0, 0, 1), -90 + s * tilt * gap / 6)),
        "flap": lambda s: ((-HALF, 0, 0), turn((0, 0, 1), s * (90 - 9 * gap))),
    }
    return Machine(world, (-12, -thickness, -12), (12, 0, 12), poses[kind]), f"{kind} {thickness} thick, gap {gap:.2f}"


def paddle(world, rng):
    """It comes up through the floor, turning, and may go anywhere."""
    half, axis = rng.uniform(0.01, 1, 3), rng.normal(size=3)
    start, end, degrees = (
        (*rng.uniform(-3, 3, 1), -2, *rng.uniform(-3, 3, 1)),
        rng.uniform(-3, 3, 3),
        rng.uniform(0, 300),
    )
    end[1] = rng.uniform(0, 2)
    axis /= np.linalg.norm(axis)
    return Machine(world, -half, half, lambda s: (np.add(start, s * (end - start)), turn(axis, s * degrees)))


class MachineTrial:
    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.world = world = fpsgl.World()
        world.add_mesh(*mesh(ROOM))
        self.dt, self.stroke = 1 / int(rng.choice([30, 60, 60, 144])), rng.choice([0.05, 0.3, 1, 3])
        self.piston, kind = piston(world, rng)
        self.machines = [self.piston, *(paddle(world, rng) for _ in range(rng.choice([0, 0, 2])))]
        spots = rng.permutation([(x, 0.02, z) for x in (-2, -0.7, 0.7, 2) for z in (-2, -0.7, 0.7, 2)])
        count = rng.integers(1, 4)
        self.players = [fpsgl.Player(world, spot, SETTINGS[rng.integers(len(SETTINGS))]) for spot in spots[:count]]
        self.props = [self.add_prop(spot) for spot in spots[count : count + rng.choice([0, 0, 1, 4])]]
        self.trigger = world.add_trigger(
            rng.choice([0.01, 1, 9], 3), (0, 1, 0), rotation=rng.normal(size=4), props=True
        )
        self.inside, self.restless, self.moves = set(), rng.random() < 0.5, 0
        self.name = (
            f"MachineTrial({seed}): {kind}, {self.stroke} s, {len(self.machines) - 1} paddles, {count} "
            f"{'restless' if self.restless else 'idle'} players and {len(self.props)} props"
        )

    def add_prop(self, spot):
        size, mass = self.rng.uniform(0.2, 0.8, 3), self.rng.choice([0.5, 10, 200])
        centre = np.add(spot, (0, size[1] / 2, 0))
        if self.rng.random() < 0.3:
            prop = self.world.add_sphere(size[1] / 2, centre, mass)
            prop.data = np.zeros(3), size[1] / 2
        else:
            prop = self.world.add_box(size, centre, mass)
            prop.data = size / 2, 0
        return prop

    def run(self):
        """What first went wrong, or None."""
        times = np.cumsum([0.2, self.stroke, 0.4, self.stroke, 1.5])
        inputs = [fpsgl.Input()] * len(self.players)
        for time in np.arange(0, times[-1], self.dt):
            share = np.interp(time, times, [0, 1, 1, 0, 0])
            for machine in self.machines:
                machine.platform.move_to(*machine.pose(share))
            if len(self.machines) > 1 and time > times[-2]:  # it may have passed through someone: see `check`
                self.piston.platform.move_to(*self.piston.pose(max(times[-2] - time, -0.5)))
            self.trigger.position = (4 * np.sin(5 * time), 1, 0)
            self.world.step(self.dt)
            crossings = [(kind, prop) for kind, prop in self.trigger.crossings]
            for number, player in enumerate(self.players):
                if self.restless and self.rng.random() < 3 * self.dt:
                    inputs[number] = fpsgl.Input(self.rng.uniform(-1, 1, 2), *(self.rng.random(3) < (0.5, 0.3, 0.2)))
                events = player.step(inputs[number], self.dt)
                crossings += [(event.kind, player) for event in events if event.kind in ("enter", "exit")]
                self.moves += 1
            if fault := self.check_triggers(crossings) or next(filter(None, map(self.check, self.players)), None):
                return f"at {time:.3f} s, {fault}"
        return self.check_end()

    def check_triggers(self, crossings):
        for kind, who in crossings:
            if (kind == "enter") == (who in self.inside):
                return f"a trigger reports {kind} twice"
            self.inside ^= {who}
        return None if self.trigger.occupied == bool(self.inside) else "a trigger's events and occupancy differ"

    def check(self, player):
        body = player.character
        foot, middle = np.array(body.position), np.add(body.position, (0, body.height / 2, 0))
        if max(np.abs(foot[::2]).max() + body.radius - HALF, -foot[1], foot[1] + body.height - HEIGHT) > MAX_DEPTH:
            return "a player is in the room's walls"
        if body.crushed:
            return None
        # A paddle can hold a player back until the piston has gone right through and far away.
        if len(self.machines) == 1 and self.piston.local(middle)[1] < body.radius - MAX_DEPTH:
            return "a player that is not crushed is in or behind the piston"
        for machine in self.machines:
            local = machine.local(middle)
            is_near = (np.abs(local - machine.centre) < machine.half + body.height / 2).all()
            if is_near and (
                (np.abs(local - machine.centre) < machine.half).all()
                or brute_force.capsule_depths(foot, body.radius, body.height, machine.placed())[0] > MAX_DEPTH
            ):
                return "a player that is not crushed is inside a platform"
        return None

    def check_end(self):
        for prop in self.props:
            x, y, z = prop.position
            if max(abs(x), abs(z)) > HALF or not 0 < y < HEIGHT or self.piston.local(prop.position)[1] < 0:
                return "a prop ends on the wrong side"
        for body in (player.character for player in self.players):
            if body.crushed:
                return "a player stays crushed"
            if max((depth_in(body, prop) for prop in self.props), default=0) > MAX_PROP_DEPTH:
                return "a player ends inside a prop"
        return None


def depth_in(body, prop):
    half, radius = prop.data
    axis = np.linspace(body.radius, body.height - body.radius, 40)[:, None] * (0, 1, 0) + body.position
    local = (axis - prop.position) @ matrix(prop.rotation)
    return body.radius + radius - np.linalg.norm(np.maximum(np.abs(local) - half, 0), axis=1).min()
