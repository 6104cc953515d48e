import math
import os
from pathlib import Path

import numpy as np
import pytest

import fpsgl
from fpsgl.check.findings import find_all
from fpsgl.check.reach import reach_of
from fpsgl.check.summary import summarise
from tests.check.levels import Site, quiet


def only(summary, kind, reason):
    (finding,) = summary["findings"]
    assert (finding["kind"], finding["reason"], summary["passed"]) == (kind, reason, False)
    return finding


def is_clean(summary, area):
    return not summary["findings"] and summary["passed"] and summary["area"]["reachable"] > area


def settings_with(tmp_path, text):
    (tmp_path / "settings.toml").write_text(text)
    return fpsgl.load_settings(tmp_path / "settings.toml")


@pytest.mark.parametrize("width", [0.35, 0.55, 0.6])
def test_a_narrow_door_is_named_and_measured(width):
    finding = only(Site().doorway(width).check(), "unreachable", "too narrow")
    assert finding["nodes"] == ["Jamb"] and finding["materials"] == ["stone"]
    assert (finding["measured"], finding["limit"]) == pytest.approx((width, 0.62), abs=0.005)
    assert finding["focus"] == pytest.approx((6, 0, 0.37), abs=0.15)
    assert finding["area"] == pytest.approx(5.3 * 3.4, rel=0.05)


def test_the_radius_that_is_advised_gets_through(tmp_path):
    advice = Site().doorway(0.55).check()["slimmer"]
    summary = Site().doorway(0.55).check(settings_with(tmp_path, f"[body]\nradius = {advice['radius']}"))
    assert is_clean(summary, 30) and summary["area"]["on_foot"] == advice["on_foot"]


@pytest.mark.parametrize(("width", "height"), [(0.64, 2), (1, 1.25)])
def test_a_door_that_only_just_fits_or_needs_a_crouch_is_no_finding(width, height):
    assert is_clean(Site().doorway(width, height).check(), 30)


def test_a_hatch_too_low_to_crouch_through():
    finding = only(Site().doorway(1, 0.9).check(), "unreachable", "too low")
    assert finding["nodes"] == ["Lintel"] and (finding["measured"], finding["limit"]) == pytest.approx((0.9, 1.22))


def test_a_room_with_no_door_is_sealed():
    site = Site()
    site.box("Partition", (5.9, 6.1), (0, 6))
    assert only(site.check(), "unreachable", "sealed")["nodes"] == ["Partition"]


def test_a_room_that_is_only_climbed_into_names_its_tight_door():
    site = Site()
    site.box("Counter", (5.9, 6.1), (0, 1), (-2, -0.25))
    site.box("Counter", (5.9, 6.1), (0, 1), (0.25, 2))
    assert only(site.check(), "detour", "too narrow")["measured"] == pytest.approx(0.5, abs=0.005)


def terrace(rise):
    site = Site()
    site.box("Terrace", (6, 12), (0, rise))
    return site


def test_the_highest_ledge_that_is_stated_is_where_findings_begin(tmp_path):
    for text in "", "[mantle]\nheight = 1.0", "[air]\njumps = 2":
        settings = settings_with(tmp_path, text)
        ledge = terrace(0.1).check(settings)["player"]["highest_ledge"]
        assert ledge > (1.9 if text else 1.3) and is_clean(terrace(ledge - 0.03).check(settings), 30)
        finding = only(terrace(ledge + 0.1).check(settings), "unreachable", "too high")
        assert finding["nodes"] == ["Terrace"] and finding["measured"] == pytest.approx(ledge + 0.1, abs=0.005)


def test_a_shelf_over_an_open_floor_is_jumped_to_or_measured():
    def shelf(top):
        site = Site(30)
        site.box("Shelf", (12, 18), (top - 0.05, top), (-1, 1))
        return site.check()

    assert is_clean(shelf(1.33), shelf(1.33)["area"]["on_foot"] + 10)
    assert only(shelf(1.6), "unreachable", "too high")["measured"] == pytest.approx(1.6)


def test_a_ramp_that_is_too_steep():
    site, run = terrace(3), 3 / math.tan(math.radians(52))
    corners = [(6 - run, 0, -2), (6 - run, 0, 2), (6, 3, 2), (6, 3, -2)]
    site.scene.add(fpsgl.Mesh(corners, [(0, 1, 2), (0, 2, 3)]), name="Ramp")
    finding = only(site.check(), "unreachable", "too steep")
    assert finding["nodes"] == ["Ramp"] and (finding["measured"], finding["limit"]) == pytest.approx((52, 45), abs=0.1)


def chasm(width):
    site = Site(12 + width, floor=False)
    site.box("Near", (0, 6), (-1, 0))
    site.box("Far", (6 + width, 12 + width), (-1, 0))
    return site


def test_a_gap_is_jumped_or_measured_and_its_edges_are_falls():
    widest = chasm(1).check()["player"]["widest_gap"]
    assert {row["kind"] for row in chasm(widest - 0.2).check()["findings"]} == {"fall"}
    missed, fall = chasm(widest + 0.3).check()["findings"]
    assert (missed["reason"], missed["nodes"]) == ("too wide", ["Far"])
    assert missed["measured"] == pytest.approx(widest + 0.3, abs=0.03)
    assert (fall["nodes"], fall["needs_jump"]) == (["Near"], False) and fall["length"] == pytest.approx(3.4, abs=0.7)


def test_a_low_parapet_is_a_fall_and_a_high_one_is_not():
    assert only(Site(walls=1).check(), "fall", "open edge")["nodes"] == ["Wall"]
    assert is_clean(Site(walls=2).check(), 30)


def trench(depth):
    site = chasm(3)
    site.box("Bank", (0, 6), (-6, -1))
    site.box("Bank", (9, 15), (-6, -1))
    site.box("Bed", (6, 9), (-depth - 1, -depth))
    return site


def test_a_deep_trench_is_a_pit_and_a_shallow_one_is_not():
    finding = only(trench(2).check(), "pit", "too high")
    assert finding["measured"] == pytest.approx(2, abs=0.01) and finding["position"] == pytest.approx(
        (7.5, -2, 0), abs=1
    )
    assert is_clean(trench(1).check(), 35)


@pytest.mark.parametrize(
    ("name", "x", "y", "z"),
    [("Iron-ladder", (8.95, 9), (-3, 0), (0.2, 0.7)), ("Pool-water", (6, 9), (-3, -0.3), (-2, 2))],
)
def test_a_ladder_or_water_is_a_way_out_of_a_pit(name, x, y, z):
    site = trench(3)
    site.box(name, x, y, z)
    assert is_clean(site.check(), 30)


def test_a_pool_with_high_banks_is_a_pit():
    site = trench(4)
    site.box("Pool-water", (6, 9), (-4, -1.5))
    assert [row["kind"] for row in site.check()["findings"]] == ["pit"]


def test_a_drop_from_the_starting_ledge_does_not_make_the_level_a_pit():
    site = Site(20, floor=False)
    site.box("Ledge", (0, 2), (-4, 0))
    site.box("Arena", (2, 20), (-4, -3))
    assert is_clean(site.check(), 55)


def test_a_lift_reaches_the_floor_above():
    site = terrace(3.5)
    site.slide(site.box("Lift", (4, 5.95), (0, 0.1), (-1, 1)), [(0, 0, 0), (0, 3.4, 0), (0, 0, 0)])
    assert is_clean(site.check(), 33)


@pytest.mark.parametrize(("x", "opens"), [((4, 8), True), ((1, 2), True), ((9, 10), False)])
def test_a_door_opens_only_if_its_trigger_can_be_reached(x, opens):
    site = Site().doorway()
    site.slide(site.box("Door", (5.95, 6.05), (0, 2), (-0.13, 0.87)), [(0, 0, 0), (0, 2, 0)])
    site.box("Mat-trigger", x, (0, 2)).extras["plays"] = "Move"
    summary = site.check()
    assert is_clean(summary, 30) if opens else only(summary, "unreachable", "shut")["nodes"] == ["Door"]


def test_roofs_the_insides_of_solids_and_crates_are_no_findings():
    site = Site(20).doorway()
    site.box("Block", (10, 16), (0, 3), (-2, 1))
    site.box("Crate-prop", (5.5, 6.5), (0, 1.9), (-0.1, 0.85))
    assert is_clean(site.check(), 30)


def test_a_spawn_over_nothing():
    assert "falls out" in only(Site(floor=False).check(), "spawn", None)["message"]


def test_the_level_is_left_as_it_was():
    site = trench(3)
    site.box("Pool-water", (6, 9), (-3, -0.3))
    site.slide(site.box("Lift", (3, 5), (0, 0.1)), [(0, 0, 0), (0, 3, 0), (0, 0, 0)])
    level = fpsgl.Level(site.scene)
    before = level.world.colliders
    with reach_of(level, fpsgl.load_settings(), level.spawn, quiet):
        pass
    assert level.world.colliders == before and all(each.enabled for each in before) and level.clips["Move"].time == 0


@pytest.mark.parametrize("seed", range(3))
def test_random_play_among_blocks_comes_to_nothing_that_was_called_out_of_reach(seed):
    random, site = np.random.default_rng(seed), Site()
    for x, z, height in random.uniform((2.5, -2, 0.4), (11, 1, 3), (10, 3)):
        site.box("Block", (x, x + 1), (0, height), (z, z + 1))
    level, settings, visited = fpsgl.Level(site.scene), fpsgl.load_settings(), set()
    with reach_of(level, settings, level.spawn, quiet) as reach:
        player = fpsgl.Player(level.world, level.spawn)
        for turn, run, jump in random.random((600, 3)).tolist():
            player.look(200 * turn - 100, 0)
            for tick in range(25):
                player.step(fpsgl.Input((0, 1), run < 0.5, jump < 0.7 and tick == 10), 1 / 60)
                visited.add(reach.floors.island_at(player.position) if player.grounded else -1)
        assert len(visited) > 2 and visited - {-1} <= reach.reached


def checked(path):
    level, settings = fpsgl.load_level(path), fpsgl.load_settings()
    with reach_of(level, settings, level.spawn, quiet) as reach:
        return summarise("level", settings, reach, find_all(reach, 1, quiet), [])


def test_the_playground_is_clean():
    summary = checked(Path(__file__).parents[2] / "assets/playground.glb")
    assert is_clean(summary, summary["area"]["on_foot"] + 50)


@pytest.mark.skipif("CORPUS" not in os.environ, reason="needs CORPUS")
def test_a_real_apartment_is_explained_by_its_doors():
    summary = checked(Path(os.environ["CORPUS"], "walk/dream_apartment.glb"))
    widths = [row["measured"] for row in summary["findings"] if row["reason"] == "too narrow"]
    assert len(widths) >= 3 and summary["slimmer"]["on_foot"] > 1.8 * summary["area"]["on_foot"]
