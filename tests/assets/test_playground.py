"""The playground does what its signs say, for the real player."""

from collections import defaultdict

import numpy as np
import pytest

import fpsgl
from fpsgl.app.route import follow, load_route
from fpsgl.control import PRESETS
from tools.playground import course, harbour, houses, lighthouse, site, toys, undercroft
from tools.playground.__main__ import OUTPUT, island
from tools.playground.shapes import placed, polar

DT = 1 / 60
NORTH, WEST = 0, 90
COURSE = np.mean(site.COURSE_X)
GALLERY = site.TERRACE_LEVEL + lighthouse.GALLERY


class Visit:
    """A player in a fresh playground."""

    def __init__(self, foot=None, yaw=NORTH, preset="default"):
        self.level = fpsgl.load_level(OUTPUT)
        foot = self.level.spawn if foot is None else foot
        self.player = fpsgl.Player(self.level.world, foot, fpsgl.load_settings(preset), yaw=yaw)

    def step(self, input):
        self.level.step(DT)
        self.player.step(input, DT)
        return self.player.position

    def hold(self, seconds, **input):
        """The foot's position after each tick."""
        return np.array([self.step(fpsgl.Input(**input)) for _ in range(round(seconds / DT))])

    def walk(self, seconds, **input):
        return self.hold(seconds, move=(0, 1), **input)


def lane(span, index, count):
    return span[0] + (span[1] - span[0]) * (index + 0.5) / count


@pytest.fixture(scope="module")
def level():
    return fpsgl.load_level(OUTPUT)


def test_the_shipped_file_is_the_scripts():
    model = island()
    parts = [each for part in model.parts for each in placed(part.shape or [], part.at, part.yaw, scale=part.scale)]
    faces = model.solid + model.trim + model.distance + parts
    vertices, _ = fpsgl.load_scene(OUTPUT).triangles()
    corners = np.vstack([each.points for each in faces])
    along = np.array([0.3, 0.5, 0.7])
    made, shipped = np.sort(corners @ along), np.sort(vertices @ along)
    for a, b in ((made, shipped), (shipped, made)):
        assert (b[np.minimum(np.searchsorted(b, a - 1e-3), len(b) - 1)] - a).max() < 1e-3


def test_it_stays_light_enough_for_a_software_rasteriser(level):
    assert len(level.scene.triangles()[1]) < 24_000
    assert OUTPUT.stat().st_size < 1_400_000
    assert level.scale_hint is None


@pytest.mark.parametrize("preset", PRESETS)
def test_walking_straight_from_the_spawn_leads_down_to_the_square(preset):
    visit = Visit(preset=preset)
    assert visit.level.yaw == pytest.approx(NORTH)
    assert visit.hold(0.5)[-1] == pytest.approx((0, site.PORCH_LEVEL, 18.4), abs=0.02)
    path = visit.walk(6)
    assert path[path[:, 2] < 11][0, :2] == pytest.approx((0, 0), abs=0.02)


@pytest.mark.parametrize(("index", "angle"), list(enumerate(course.RAMPS)))
def test_a_ramp_has_the_angle_on_its_sign_and_is_climbed_only_under_45(index, angle):
    x = lane(site.RAMPS_X, index, len(course.RAMPS))
    visit = Visit((x, 0, -6))
    normal = visit.level.world.raycast((x, 5, site.TERRACE_Z[1] + 1), (0, -1, 0)).normal
    assert np.degrees(np.arccos(normal[1])) == pytest.approx(angle, abs=0.01)
    highest = visit.walk(3, run=True)[:, 1].max()
    assert highest >= site.TERRACE_LEVEL if angle < 45 else highest < 0.35


@pytest.mark.parametrize(("index", "riser"), list(enumerate(course.RISERS)))
def test_steps_are_climbed_only_under_the_step_height(index, riser):
    x = lane(site.COURSE_X, index, len(course.RISERS))
    visit = Visit((x, 0, 13))
    assert visit.level.world.raycast((x, 5, 11.8), (0, -1, 0)).point[1] == pytest.approx(riser / 100)
    assert visit.walk(1.2)[-1, 1] == pytest.approx(course.PIER_LEVEL if riser < 30 else 0, abs=0.02)


def clears(label, run, jump_at):
    """Whether a jump made so many metres past the edge reaches the next pier. None: no jump."""
    take_off, landing = course.GAPS[label]
    visit = Visit((COURSE, course.PIER_LEVEL, take_off + 2.3))
    while jump_at is not None and visit.player.position[2] > take_off - jump_at:
        visit.walk(DT, run=run)
    path = np.vstack([visit.walk(DT, run=run, jump=jump_at is not None), visit.walk(1.8, run=run)])
    beyond = path[:, 2] < landing - 0.3
    return beyond.any() and path[: beyond.argmax(), 1].min() > course.PIER_LEVEL - 0.35


@pytest.mark.parametrize("label", course.GAPS)
def test_a_gap_is_as_wide_as_its_sign_and_needs_a_jump(label, level):
    middle = (COURSE, course.PIER_LEVEL - 0.1, np.mean(course.GAPS[label]))
    width = sum(level.world.raycast(middle, (0, 0, way)).distance for way in (-1, 1))
    assert width == pytest.approx(float(label.split()[0]))
    assert clears(label, run="RUN" in label, jump_at=0)
    assert not clears(label, run=False, jump_at=None)


def test_the_gap_marked_run_defeats_even_the_latest_walking_jump():
    assert not any(clears("4 m RUN", run=False, jump_at=late) for late in (0, 0.3, 0.45, 0.6, 0.75))


@pytest.mark.parametrize("preset", PRESETS)
def test_whoever_misses_a_jump_can_wade_out(preset):
    visit = Visit((COURSE, 0.1, -4.5), WEST, preset)
    visit.hold(0.2)
    assert "water" in visit.level.surface_under(visit.player.character)
    assert visit.walk(3)[:, 0].min() < 5


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_must_crouch_for_the_tunnel_and_stands_up_after_it(preset):
    north, south = course.TUNNEL_Z
    visit = Visit((COURSE, course.PIER_LEVEL, south + 1.5), preset=preset)
    assert visit.walk(1.5)[-1, 2] > south
    for _ in range(200):
        if visit.walk(DT, crouch=True)[0, 2] < south - 0.8:
            break
    visit.hold(0.3)
    assert visit.player.state == "crouch"
    assert visit.walk(5)[:, 2].min() < north - 2
    assert visit.player.state != "crouch"


def test_the_grand_stairs_lead_through_the_gate():
    assert Visit((0, 0, -6)).walk(5, run=True)[-1] == pytest.approx((0, site.TERRACE_LEVEL, -31.3), abs=0.1)


@pytest.mark.parametrize("preset", ["default", "classic"])
def test_the_winding_stair_leads_to_the_gallery(preset):
    stops = [polar(3.95, bearing) for bearing in range(-55, 235, 15)] + [polar(2.3, 232), polar(2.3, 270)]
    visit = Visit(lighthouse.BASE + polar(5.8, -62), preset=preset)
    for stop in lighthouse.BASE + np.array([polar(4, -62), *stops]):
        for _ in range(120):
            x, _, z = stop - visit.player.position
            if np.hypot(x, z) > 0.1:
                visit.hold(DT, move=np.array([x, -z]) / np.hypot(x, z))
    assert visit.player.position == pytest.approx(lighthouse.BASE + polar(2.3, 270, lighthouse.GALLERY), abs=0.15)


def test_the_lift_carries_a_rider_to_the_gallery_and_back():
    lift = lighthouse.BASE + np.array([lighthouse.LIFT_X, 0.12, 0])
    ride = lighthouse.LIFT_WAIT + lighthouse.LIFT_RIDE
    path = Visit(lift).hold(2 * ride + 0.1)
    assert np.ptp(path[:, ::2], axis=0).max() < 0.001
    assert (path[:, 1].max(), path[-1, 1]) == pytest.approx((GALLERY, lift[1]), abs=0.04)
    visit = Visit(lift, yaw=-WEST)
    visit.hold(ride)
    visit.walk(0.55)
    assert visit.hold(ride)[-1, 1] == pytest.approx(GALLERY, abs=0.04)


def test_the_turntable_carries_a_rider_round():
    visit = Visit((0, toys.TURNTABLE_LEVEL, 2.5))
    assert visit.hold(toys.TURN_SECONDS / 4)[-1] == pytest.approx((2.5, toys.TURNTABLE_LEVEL, 0), abs=0.06)


def test_the_door_opens_for_a_runner_and_shuts_behind():
    start = houses.PAVILION + np.array([9, 0, 0])
    visit = Visit(start, WEST)

    def is_shut():
        return visit.level.world.raycast(start + np.array([-1, 1, 0.3]), (-1, 0, 0), 5.5) is not None

    visit.hold(1)
    assert is_shut()
    path = visit.walk(1.4, run=True)
    assert np.diff(path[20:, 0]).max() < -6.9 * DT, "the runner was held up"
    visit.hold(1.5)
    assert is_shut()


def props_of(level):
    return [each for each in level.world.colliders if isinstance(each, fpsgl.Prop)]


def test_crates_and_balls_lie_still_until_touched():
    visit = Visit()
    props = props_of(visit.level)
    before = np.array([prop.position for prop in props])
    visit.hold(4)
    assert len(props) == 10 and all(prop.asleep for prop in props)
    assert np.array([prop.position for prop in props]) == pytest.approx(before, abs=0.01)


@pytest.mark.parametrize("name", ["Crate", "Crate 1.2", "Ball 1"])
def test_walking_into_a_prop_moves_it(name, level):
    x, _, z = level.colliders[name].position
    visit = Visit((x, 0, z + 1.5))
    visit.walk(1.5)
    assert visit.level.colliders[name].position[2] < z - 0.3


@pytest.mark.parametrize("preset", PRESETS)
def test_whoever_walks_into_the_sea_swims_and_can_come_back_up_the_beach(preset):
    visit = Visit((30, -1, 4), -WEST, preset)
    visit.walk(9)
    assert visit.player.mode == "swim"
    visit.player.look(180, 0)
    assert visit.walk(14)[:, 1].max() > -1.5


def test_ladders_lead_from_the_sea_to_the_top_of_the_diving_tower():
    assert Visit((harbour.SEA_LADDER_X, -4, 2)).walk(3.5)[:, 1].max() == pytest.approx(harbour.DECK, abs=0.1)
    path = Visit((43, harbour.DECK, harbour.LADDER_Z), -WEST).walk(3)
    assert path[-1, 1] == pytest.approx(harbour.TOP, abs=0.02)


@pytest.mark.parametrize(("preset", "height"), [("default", 0), ("platformer", harbour.LEDGE)])
def test_the_ledge_needs_a_mantle(preset, height):
    visit = Visit((44.6, harbour.DECK, -1.7), -WEST, preset)
    visit.walk(DT, jump=True)
    assert visit.walk(1)[-1, 1] == pytest.approx(harbour.DECK + height, abs=0.02)


def test_wherever_one_can_land_one_can_leave(level):
    random = np.random.default_rng(0)
    player, trapped = fpsgl.Player(level.world, level.spawn), []
    columns = np.mgrid[-28:32:0.7, -41:31:0.7].reshape(2, -1).T + random.uniform(0, 0.7, 2)
    drops = [(x, level.world.sweep_capsule((x, 25, z), 0.3, 1.8, (0, -30, 0)), z) for x, z in columns]
    # Open, level floor is no trap: try the places that have something within reach.
    spots = [(x, 25.02 - hit.distance, z) for x, hit, z in drops if hit]
    spots = [(x, y, z) for x, y, z in spots if not level.world.capsule_fits((x, y + 0.1, z), 0.6, 1.8)]
    for spot in spots:
        player.teleport(spot)
        for tick in range(3000):
            turn = random.uniform(0, 360) if tick % 30 == 0 else 0
            player.step(fpsgl.Input(move=(0, 1), run=True, jump=tick % 60 == 30, look=(turn, 0)), 2 * DT)
            if tick % 10 == 0 and np.linalg.norm(np.subtract(player.position, spot)) > 7:
                break
        else:
            trapped.append(spot)
    player.character.world.remove(player.character)
    assert len(spots) > 300 and trapped == []


def test_no_two_faces_fight_for_a_visible_plane():
    vertices, triangles = fpsgl.load_scene(OUTPUT).triangles()
    corners, world = vertices[triangles], fpsgl.World()
    world.add_mesh(vertices, triangles)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
    planes = defaultdict(list)
    for i, plane in enumerate(np.column_stack([normals * 500, (normals * corners[:, 0]).sum(axis=1) * 250]).round()):
        planes[tuple(plane)].append(i)

    def layers(points, plane, margin):
        """How many of the plane's triangles each point is inside, by more than the margin."""
        group = corners[planes.get(plane, [])]
        inward = np.cross(plane[:3], np.roll(group, -1, axis=1) - group)
        inward /= np.linalg.norm(inward, axis=2, keepdims=True) + 1e-30
        depths = np.einsum("pk,tek->pte", points, inward) - (group * inward).sum(axis=2)
        return (depths.min(axis=2) > margin).sum(axis=1)

    weights, fights = np.random.default_rng(0).dirichlet((1, 1, 1), 24), []
    for plane, group in planes.items():
        normal, points = normals[group[0]], (weights @ corners[group]).reshape(-1, 3)
        if len(group) == 1 or not len(points := points[layers(points, plane, 0.002) > 1]):
            continue
        flush_against_something = layers(points, tuple(np.negative(plane)), -0.002) > 0
        for point in points[~flush_against_something]:
            hit = world.raycast(point + normal * 0.003, normal + np.array([0.011, 0.013, 0.017]))
            buried = hit and (hit.distance < 0.01 or normals[hit.triangle] @ normal > 0)
            if not buried and not (normal[1] < -0.99 and point[1] < site.LAWN_LEVEL):
                fights.append(tuple(point.round(1).tolist()))
    assert fights == []


def test_the_tour_jumps_every_gap_rides_the_lift_and_shows_every_way_of_moving():
    visit = Visit()
    seen, path = set(), []
    for input in follow(load_route(OUTPUT.with_name("tour.toml")), visit.player):
        path.append(visit.step(input))
        seen |= {visit.player.state, visit.player.view, visit.player.mode}
    x, y, z = np.transpose(path)
    assert 28 < len(path) * DT < 38
    assert seen >= {"walk", "run", "jump", "crouch", "climb", "mantle", "swim", "first", "third"}
    assert y[(x > site.COURSE_X[0]) & (x < 20) & (z < course.PIERS_Z[0])].min() > course.PIER_LEVEL - 0.05
    assert y.max() == pytest.approx(GALLERY, abs=0.04) and y[-1] < site.SEA_LEVEL - 2


def test_the_undercroft_is_walked_from_its_door_and_the_sun_falls_through_its_windows(level):
    assert Visit((undercroft.DOOR_X, 0, -14.5)).walk(5)[-1, 2] < undercroft.ARCHES_Z[-1]
    to_sun = level.scene.find("Sun").world_matrix[2, :3]
    for z in undercroft.WINDOWS_Z:
        floor = np.array([undercroft.EAST, 1.5, z]) - to_sun * 1.4 / to_sun[1]
        assert level.world.raycast(floor, to_sun) is None and level.world.raycast(floor, (0, 1, 0), 3)
