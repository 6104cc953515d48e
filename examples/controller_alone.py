"""The controller with no window and no GL: a bot jumps a wall, ducks a beam, and rewinds."""

import itertools

import fpsgl

DT = 1 / 60
BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
BOX_TRIANGLES = [triangle for a, b, c, d in BOX_FACES for triangle in ((a, b, c), (a, c, d))]

world = fpsgl.World()
for name, xs, ys, zs in [
    ("floor", (-5, 5), (-1, 0), (-30, 5)),
    ("wall", (-5, 5), (0, 0.7), (-7, -5)),
    ("beam", (-5, 5), (1.4, 2), (-15, -13)),
]:
    world.add_mesh(list(itertools.product(xs, ys, zs)), BOX_TRIANGLES, name=name)
world.add_trigger((10, 4, 0.1), (0, 2, -20), name="finish")

player = fpsgl.Player(world, (0, 0, 0), fpsgl.load_settings("default"))


def blocked_at(height: float) -> bool:
    x, y, z = player.position
    return world.raycast((x, y + height, z), player.facing, 1.5, ignore=player.character) is not None


def race() -> None:
    for _ in range(600):
        wish = fpsgl.Input(move=(0, 1), run=True, jump=blocked_at(0.4), crouch=blocked_at(1.6))
        for event in player.step(wish, DT):
            if event.kind != "footstep" and event.collider:
                print(f"{player.time:5.2f} s  {event.kind:5} {event.collider.name:6} gait: {player.gait}")
            if event.kind == "exit":
                return


start = player.snapshot()
race()
finish = player.position

player.restore(start)
race()
print("The second run ended on the same bits:", player.position == finish)
