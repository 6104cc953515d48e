import threading

import numpy as np
import pytest

import fpsgl
from tests.core.geometry import block, fence, ground, mesh, rubble

DT = 1 / 60


def yard():
    world = fpsgl.World()
    world.add_mesh(*mesh(block((-15, 15), (0, 6), (-15, 15)), rubble(np.random.default_rng(0), 150, 15)))
    return world


def scattered(count):
    rng = np.random.default_rng(1)
    return rng.uniform((-14, 0, -14), (14, 2, 14), (count, 3)), rng.normal((0, -3, 0), 4, (6, count, 3)).repeat(
        8, axis=0
    )


def least_spacing(feet):
    apart = np.linalg.norm((feet[:, None] - feet)[..., [0, 2]], axis=-1)
    return apart[np.triu_indices(len(feet), 1)].min()


@pytest.mark.parametrize("layer", [0, 1])
def test_a_crowd_equals_as_many_characters_bit_for_bit(layer):
    feet, velocities = scattered(200)
    crowd, world = fpsgl.Crowd(yard(), feet, layer=layer), yard()
    bodies = [fpsgl.Character(world, foot, layer=layer) for foot in feet]
    for tick in velocities:
        crowd.move(tick, DT)
        for body, velocity in zip(bodies, tick.tolist(), strict=True):
            body.move(velocity, DT)
    assert crowd.positions.tolist() == [list(body.position) for body in bodies]
    assert crowd.velocities.tolist() == [list(body.velocity) for body in bodies]
    assert crowd.grounded.tolist() == [body.grounded for body in bodies] and crowd.grounded.any()


def busy_square(seed):
    """With all that one member's move can pass on to another's: props to push and lift, and other characters."""
    rng, world = np.random.default_rng(seed), fpsgl.World()
    world.add_mesh(*mesh(block((-15, 15), (0, 6), (-15, 15)), rubble(rng, 25, 15, 0.6)))
    world.add_mesh(*mesh(block((-16, -15), (0, 1), (-15, 15))), kinematic=True)
    for x, z in rng.uniform(-9, 9, (12, 2)):
        world.add_box((2.5, 0.1, 2.5), (x, 1.9, z), 3)
        world.add_box((0.5, 0.7, 0.5), (z, 0.4, x), 5)
        world.add_trigger((1, 1, 1), (z, 0.5, -x))
        world.add_trigger((3, 3, 3), (5, 0, 5))
    for radius in (0.1, 0.3, 1.2):
        fpsgl.Character(world, rng.uniform((-9, 0, -9), (9, 0, 9)), radius, 2.5)
    return world


def formation(rng, count):
    """Shoulder to shoulder in row order, so that each waits for the one before."""
    feet = (np.indices((count // 20, 1, 20)).reshape(3, -1).T - (count // 40, 0, 10)) * 0.63
    return feet, lambda: -feet / 2 - (0, 1, 0)


def heap(rng, count):
    feet = rng.normal(0, 2.5, (count, 3)).clip(-9, 9) * (1, 0, 1)
    feet[:40] = 0
    return feet, lambda: rng.normal((0, -1, 0), (2, 0, 2), (count, 3))


def strollers_and_sprinters(rng, count):
    speeds = 10 ** rng.uniform(-1, 2.7, (count, 1))
    return rng.uniform((-14, 0, -14), (14, 1, 14), (count, 3)), lambda: speeds * rng.normal(0, (1, 0.3, 1), (count, 3))


def jumpers(rng, count):
    return formation(rng, count)[0] * 1.2, lambda: rng.normal(0, (3, 6, 3), (count, 3))


@pytest.mark.parametrize("scene", [formation, heap, strollers_and_sprinters, jumpers])
def test_a_colliding_crowd_on_threads_ends_as_characters_moved_in_turn_do(scene):
    feet, next_velocities = scene(np.random.default_rng(2), 780)
    worlds = busy_square(3), busy_square(3)
    crowd, bodies = fpsgl.Crowd(worlds[0], feet, layer=1), [fpsgl.Character(worlds[1], foot) for foot in feet]
    others = [world.colliders[1 : len(worlds[0].colliders) - 1] for world in worlds]
    for tick in range(16):
        velocities, crowd.threads = next_velocities(), (1, 2, 3, 8)[tick % 4]
        for world, (wall, *things) in zip(worlds, others, strict=True):
            wall.move_to((tick / 4, 0, 0))
            world.step(DT)
            for body in things[-3:]:
                body.move((3, -1, 0), DT)
        if tick % 5 == 4:
            worlds[0].restore(worlds[0].snapshot())
        crowd.move(velocities, DT)
        for body, velocity in zip(bodies, velocities.tolist(), strict=True):
            body.move(velocity, DT)
        assert crowd.positions.tolist() == [list(body.position) for body in bodies]
        assert crowd.velocities.tolist() == [list(body.velocity) for body in bodies]
        assert [thing.position for thing in others[0]] == [thing.position for thing in others[1]]
        assert [trigger.id for trigger in worlds[0].occupied] == [trigger.id for trigger in worlds[1].occupied]
    hits = [world.raycast_batch(crowd.positions + np.array([0, 3, 0]), (0, -1, 0)) for world in worlds]
    assert hits[0].distance.tolist() == hits[1].distance.tolist()


def test_a_crowd_round_a_giant_still_collides():
    world = fpsgl.World()
    world.add_mesh(*mesh(ground()))
    fpsgl.Character(world, (0, -19, 0), 20, 40)
    angles = np.linspace(0, 2 * np.pi, 150, endpoint=False)
    crowd = fpsgl.Crowd(world, 21 * np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=1), layer=1)
    for _ in range(20):
        crowd.move(-crowd.positions / 4 - (0, 1, 0), DT)
    assert np.linalg.norm(crowd.positions, axis=1) == pytest.approx(20.31, abs=0.01)


@pytest.mark.parametrize("filters", [{"layer": 0}, {"layer": 1}, {"layer": 2, "mask": 1}])
def test_the_thread_count_changes_no_bit(filters):
    feet, velocities = scattered(1100)
    snapshots = set()
    for threads in (1, 2, 4):
        world = yard()
        crate = world.add_box((1, 1, 1), (0, 3, 0))
        crowd = fpsgl.Crowd(world, feet, threads, **filters)
        for tick in velocities[::2]:
            world.step(DT)
            crowd.move(tick, DT)
            crowd.step(fpsgl.load_settings("default"), tick[:, :2], DT, jump=tick[:, 2] > 4)
        snapshots.add((world.snapshot(), crate.position))
    assert len(snapshots) == 1


def test_a_crowd_steps_as_a_player_does():
    settings, worlds = fpsgl.load_settings("default"), (yard(), yard())
    player = fpsgl.Player(worlds[0], (0, 3, 0), settings)
    crowd = fpsgl.Crowd(worlds[1], [(0, 3, 0)])
    for tick in range(300):
        run, jump, (right, forward) = tick > 150, tick % 70 == 60, (0.3, 1 if tick < 200 else -0.5)
        player.step(fpsgl.Input(move=(right, forward), run=run, jump=jump), DT)
        crowd.step(settings, [(right, -forward)], DT, run=run, jump=jump)
        assert crowd.positions[0] == pytest.approx(player.position, abs=1e-6)


def test_a_crowd_is_hit_teleported_switched_off_and_removed():
    world = fpsgl.World()
    crowd = fpsgl.Crowd(world, [(0, 0, 0), (3, 0, 0), (6, 0, 0)], layer=1)
    hit, batch = world.raycast((3, 9, 0), (0, -1, 0)), world.raycast_batch([(6, 9, 0)], (0, -1, 0))
    assert (hit.collider, hit.triangle) == (crowd, 1)
    assert (world.collider(batch.collider[0]), batch.triangle[0]) == (crowd, 2)
    crowd.teleport(crowd.positions[:, 0] > 1, (9, 0, 0))
    assert crowd.positions[:, 0].tolist() == [0, 9, 9] and world.raycast((3, 9, 0), (0, -1, 0)) is None
    crowd.enabled = False
    crowd.move(np.ones((3, 3)), 1)
    assert crowd.positions[0, 0] == 0 and world.raycast((0, 9, 0), (0, -1, 0)) is None
    world.remove(crowd)
    assert world.colliders == []


def test_an_empty_crowd_moves():
    world = fpsgl.World()
    crowd = fpsgl.Crowd(world, [])
    crowd.move(np.empty((0, 3)), DT)
    world.restore(world.snapshot())
    assert crowd.positions.shape == (0, 3) and len(crowd) == 0
    world.remove(crowd)


def test_characters_block_each_other_head_on_and_slide_round_otherwise():
    for offset, passes in ((0, False), (0.1, True)):
        world = fpsgl.World()
        world.add_mesh(*mesh(ground()))
        left, right = fpsgl.Character(world, (-2, 0, 0)), fpsgl.Character(world, (2, 0, offset))
        for _ in range(120):
            left.move((4, -1, 0), DT)
            right.move((-4, -1, 0), DT)
            assert least_spacing(np.array([left.position, right.position])) > 0.6 and left.position[1] < 0.011
        assert (left.position[0] > right.position[0]) == passes


def test_a_throng_that_presses_inwards_never_overlaps():
    world = fpsgl.World()
    world.add_mesh(*mesh(ground()))
    crowd = fpsgl.Crowd(world, [(x, 0, z) for x in range(-6, 6) for z in range(-6, 6)], layer=1)
    for _ in range(150):
        crowd.move(-crowd.positions - (0, 1, 0), DT)
    assert 0.6 < least_spacing(crowd.positions) < 0.62 and crowd.positions[:, 1].max() < 0.011


def test_characters_spawned_on_one_spot_part_without_leaving_the_room():
    world = fpsgl.World()
    world.add_mesh(*mesh(block((-2, 2), (0, 3), (-2, 2))))
    crowd = fpsgl.Crowd(world, np.tile((1.6, 0, 1.6), (12, 1)), layer=1)
    for _ in range(120):
        crowd.move(np.tile((0, -1, 0), (12, 1)), DT)
    assert least_spacing(crowd.positions) > 0.6 and np.abs(crowd.positions).max() < 1.7


def test_a_moving_wall_shoves_a_queue_along():
    world = fpsgl.World()
    world.add_mesh(*mesh(ground()))
    wall = world.add_mesh(*mesh(fence([(0, -9), (0, 9)])), kinematic=True)
    crowd = fpsgl.Crowd(world, [(1, 0, 0), (2, 0, 0), (3, 0, 0)], layer=1)
    for tick in range(330):
        wall.move_to((min(tick, 300) * DT, 0, 0))
        world.step(DT)
        crowd.move(np.tile((0, -1, 0), (3, 1)), DT)
        assert least_spacing(crowd.positions) > 0.5
    assert crowd.positions[:, 0].min() > 5.3 and least_spacing(crowd.positions) > 0.6


def test_threads_that_share_a_world_get_results_or_a_clear_error():
    world, (feet, velocities) = yard(), scattered(3000)
    crowd, body = fpsgl.Crowd(world, feet, 2), fpsgl.Character(world, (0, 1, 0))
    jobs = [
        lambda: crowd.move(velocities[0], DT),
        lambda: world.raycast_batch(feet, velocities[0], threads=2),
        lambda: (body.move((1, -1, 0), DT), world.step(DT), world.restore(world.snapshot())),
        lambda: world.add_mesh(*mesh(ground(-1))).__setattr__("enabled", False),
    ]
    outcomes = []

    def repeat(job):
        for _ in range(25):
            try:
                job()
                outcomes.append("done")
            except (RuntimeError, ValueError) as error:
                outcomes.append(str(error))

    threads = [threading.Thread(target=repeat, args=(job,)) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(outcomes) == 100
    assert all(each == "done" or "another thread" in each or "another set" in each for each in outcomes)
    crowd.move(velocities[0], DT)
