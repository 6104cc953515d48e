import math
import pickle

import numpy as np
import pytest

import fpsgl
from fpsgl.animation import built_in_model
from tests.core.geometry import block, flight, ground, mesh
from tests.navigation.walking import DT, turned, two_rooms

WEST, EAST = (-4, 0, 3), (4, 0, 3)


def level_of(*soups):
    scene = fpsgl.Scene()
    scene.add(fpsgl.Mesh(*mesh(*soups)))
    return fpsgl.Level(scene)


def run(level, seconds, until=lambda: False):
    """Whether `until` came true in time."""
    for _ in range(round(seconds / DT)):
        level.step(DT)
        if until():
            return True
    return False


def all_arrive(level, seconds):
    agents = level.agents
    return run(level, seconds, lambda: all(agent.arrived for agent in agents))


def closest_pair(level):
    feet = np.array([agent.position for agent in level.agents])[:, ::2]
    return (np.linalg.norm(feet[:, None] - feet, axis=2) + 9 * np.eye(len(feet))).min()


def crossing_crowds(count, door, thickness=0.2, seed=0):
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, 90)
    level = level_of(turned(two_rooms(door, thickness), angle))
    spots = np.array([(x, 0, z) for x in np.arange(2.5, 7.5, 0.9) for z in np.arange(-4.5, 5, 0.9)])
    for side in 1, -1:
        for start, goal in zip(rng.permutation(spots)[:count], rng.permutation(spots), strict=False):
            assert level.add_agent(turned(start * side, angle)).go_to(turned(-goal * side, angle))
    return level


@pytest.mark.parametrize("speed", [0.5, 3.5, 9])
def test_an_agent_walks_its_path_at_its_speed_and_stands_at_the_end(speed):
    level = level_of(two_rooms(0.63))
    agent = level.add_agent(WEST, speed=speed)
    seconds = level.navmesh.distance(WEST, EAST) / speed
    assert agent.go_to(EAST) and not all_arrive(level, 0.95 * seconds) and all_arrive(level, 0.1 * seconds + 0.6)
    run(level, 0.5)
    rest = agent.position
    assert not run(level, 1, lambda: agent.position != rest) and math.dist(rest, EAST) < 0.1
    assert agent.arrived and not agent.stuck and -150 < agent.yaw < -100


def test_it_climbs_stairs_and_drops_off_the_side():
    level = level_of(ground(reach=12), flight(0.2, 0.3, 10, (-1, 1)))
    agent = level.add_agent((5, 0, 5))
    assert agent.go_to((6, 2, 0)) and all_arrive(level, 6)
    assert agent.go_to((6, 0, -5)) and run(level, 1, lambda: agent.link == "drop") and all_arrive(level, 2.5)


def test_it_jumps_a_gap_and_up_a_ledge_where_its_navmesh_has_jumps():
    level = level_of(
        block((-5, 0), (-9, 0), (-2, 2)), block((1.3, 9), (-9, 0), (-2, 2)), block((5, 9), (0, 0.9), (-2, 2))
    )
    assert not level.add_agent((-3, 0, 1)).go_to((7, 0.9, 0))
    level.remove(level.agents[0])
    agent = level.add_agent((-3, 0, 0), navmesh=fpsgl.NavMesh(level.world, jump_height=1.1))
    assert agent.go_to((7, 0.9, 0)) and all_arrive(level, 6)
    assert agent.go_to((-3, 0, 0)) and all_arrive(level, 6)


@pytest.mark.parametrize("angle", [0, 30])
def test_agents_take_turns_on_a_ladder(angle):
    level = level_of(
        turned(
            np.concatenate([ground(reach=9), block((-3, 3), (0, 5), (-6, 0)), block((-0.3, 0.3), (0, 5), (0, 0.08))]),
            angle,
        )
    )
    turn = (0, math.sin(math.radians(angle / 2)), 0, math.cos(math.radians(angle / 2)))
    level.world.add_trigger((0.6, 5, 0.08), turned((0, 2.5, 0.04), angle), rotation=turn, kind="ladder")
    lows, highs = (turned([(x, y, z) for x in (-2, 0, 2)], angle) for y, z in ((0, 3), (5, -3)))
    assert level.navmesh.path(lows[0], highs[0]) is None
    level.navmesh = fpsgl.NavMesh(level.world, ladders=True)
    for start, goal in zip([*lows, *highs], [*highs, *lows], strict=True):
        assert level.add_agent(start).go_to(goal)
    assert all_arrive(level, 30)


@pytest.mark.parametrize(("door", "thickness"), [(0.65, 0.2), (0.9, 0.2), (0.8, 3), (1.5, 0.2)])
@pytest.mark.parametrize("count", [1, 10])
def test_crowds_pass_both_ways_through_a_door(count, door, thickness):
    level = crossing_crowds(count, door, thickness, seed=count)
    assert all_arrive(level, 5 + 1.5 * count) and closest_pair(level) > 0.6


def test_two_that_meet_head_on_pass_without_touching():
    level = level_of(ground(reach=9))
    for x in -5, 5:
        level.add_agent((x, 0, 0)).go_to((-x, 0, 0))
    assert not run(level, 3.2, lambda: closest_pair(level) < 0.62) and all_arrive(level, 0.2)


def test_it_walks_round_a_player_and_stops_beside_one_on_its_goal():
    level = level_of(ground(reach=9))
    player, agent = fpsgl.Player(level.world, (0, 0, 0)), level.add_agent((-5, 0, 0))
    assert agent.go_to((5, 0, 0)) and all_arrive(level, 3.3)
    assert agent.go_to(player.position) and all_arrive(level, 3) and math.dist(agent.position, player.position) < 0.9


def test_one_that_stands_in_a_door_makes_way_and_goes_back():
    level = level_of(two_rooms(0.8))
    guard, agent = level.add_agent((0, 0, 0)), level.add_agent(WEST)
    assert guard.go_to((0, 0, 0)) and agent.go_to(EAST) and all_arrive(level, 5)
    run(level, 3)
    assert math.dist(guard.position, (0, 0, 0)) < 0.35


def test_many_with_one_goal_gather_round_it():
    level = level_of(two_rooms())
    for foot in np.indices((4, 1, 5)).reshape(3, -1).T - (6, 0, 2):
        level.add_agent(foot).go_to(EAST)
    assert all_arrive(level, 15) and not run(level, 3)
    assert max(math.dist(agent.position, EAST) for agent in level.agents) < 3.2


def test_a_follower_keeps_up_with_its_leader_until_that_is_removed():
    level = level_of(two_rooms())
    leader, follower = level.add_agent(WEST, speed=2), level.add_agent((-6, 0, -4))
    assert follower.follow(leader, 1.5) and leader.go_to(EAST)
    run(level, 8)
    assert follower.arrived and 1 < math.dist(follower.position, EAST) < 2.1
    level.remove(leader)
    assert run(level, 1, lambda: follower.stuck) and level.agents == [follower]


def test_a_new_goal_in_every_tick_is_chased():
    level = level_of(two_rooms())
    agent = level.add_agent(WEST)
    for tick in range(400):
        assert agent.go_to(goal := (4, 0, 3 - min(tick, 300) / 50))
        level.step(DT)
    assert agent.arrived and math.dist(agent.position, goal) < 0.1


def test_it_says_so_while_a_door_is_shut_and_goes_on_when_that_opens():
    level = level_of(two_rooms())
    door = level.add_platform(fpsgl.Mesh.box((0.06, 2, 1)), (0, 3.2, 0))
    agent = level.add_agent(WEST)
    assert agent.go_to(EAST)
    door.teleport((0, 1, 0))
    assert run(level, 2, lambda: agent.stuck) and not all_arrive(level, 2)
    door.teleport((0, 3.2, 0))
    assert all_arrive(level, 4) and not agent.stuck
    door.teleport((0, 1, 0))
    assert not agent.go_to(WEST) and agent.stuck and not agent.arrived and agent.goal is None


def test_it_says_so_when_a_player_blocks_the_only_door():
    level = level_of(two_rooms(0.8))
    fpsgl.Player(level.world, (0, 0, 0))
    agent = level.add_agent(WEST)
    assert agent.go_to(EAST) and run(level, 9, lambda: agent.stuck)
    agent.stop()
    assert not agent.stuck and not agent.arrived and len(agent.corners) == 0


def test_a_snapshot_gives_the_same_run_again_here_and_in_another_level():
    level, twin = crossing_crowds(6, 0.9), crossing_crowds(6, 0.9)
    for each in level, twin:
        each.add_box((0.8, 0.8, 0.8), (2, 3, 1))
    run(level, 1.5)
    saved = level.snapshot()
    run(level, 4)
    end = level.snapshot()
    for each in level, twin:
        each.restore(saved)
        run(each, 4)
        assert each.snapshot() == end != saved
    level.add_agent(WEST)
    with pytest.raises(ValueError):
        level.restore(saved)


def test_an_agent_pickles_with_its_goal():
    agent = level_of(two_rooms()).add_agent(WEST)
    agent.go_to(EAST)
    agent.data = "guard"
    twin = pickle.loads(pickle.dumps(agent))
    assert (twin.goal, twin.data, twin.position) == (EAST, "guard", WEST)


def test_its_model_goes_with_it_and_leaves_with_it():
    level = level_of(ground(reach=9))
    agent = level.add_agent((0, 0, 0), built_in_model())
    agent.go_to((8, 0, 0))
    poses = []
    for _ in range(2):
        run(level, 0.4)
        level.pose()
        poses.append([node.rotation for node in agent.avatar.node.walk()][2:])
    assert agent.avatar.node.position == pytest.approx(agent.position, abs=0.02) and poses[0] != poses[1]
    level.remove(agent)
    assert agent.avatar.node.scene is None and agent.character.world is None
    with pytest.raises(ValueError, match="not in a level"):
        agent.go_to((0, 0, 0))


def test_bad_arguments_add_nothing():
    level = level_of(ground(reach=9))
    agent, count = level.add_agent((0, 0, 0)), len(level.world.colliders)
    for call in (
        lambda: level.add_agent((math.nan, 0, 0)),
        lambda: level.add_agent(WEST, speed=-1),
        lambda: level.add_agent(WEST, model=7),
        lambda: level.add_agent(WEST, navmesh=fpsgl.NavMesh(fpsgl.World())),
        lambda: agent.go_to((0, math.inf, 0)),
        lambda: agent.follow(agent),
        lambda: agent.follow((0, 0, 0)),
    ):
        with pytest.raises((ValueError, TypeError)):
            call()
    assert level.agents == [agent] and len(level.world.colliders) == count
