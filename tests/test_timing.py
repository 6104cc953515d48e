import itertools
import json

import pytest

from fpsgl import Camera, Mesh, Scene, timing
from fpsgl.app import App
from fpsgl.render import Renderer
from fpsgl.timing import Timings, Zone


@pytest.fixture
def timings(monkeypatch):
    """Its clock gains a millisecond each time that it is read."""
    monkeypatch.setattr(timing, "perf_counter", lambda ticks=itertools.count(): next(ticks) / 1000)  # noqa: B008
    with (timings := Timings()).activated():
        yield timings


def nested_frame(timings):
    with Zone("outer"):
        for _ in range(2):
            with Zone('in"ner'):
                pass
    timings.end_frame()


def test_a_zones_time_leaves_out_those_inside_it_and_all_add_up_to_the_frame(timings):
    nested_frame(timings)
    assert dict(timings) == pytest.approx({"outer": 3, 'in"ner': 2, "other": 2})
    timings.end_frame()
    assert timings["outer"] == pytest.approx(1.5)


def test_a_trace_has_every_zone_in_its_frame_and_replaces_no_file(timings, tmp_path):
    nested_frame(timings)
    timings.save(path := tmp_path / "run.json")
    spans = [(e["name"], e["ts"], e["dur"]) for e in json.loads(path.read_text())["traceEvents"] if e["ph"] == "X"]
    assert spans == [("frame", 0, 7000), ("outer", 1000, 5000), ('in"ner', 2000, 1000), ('in"ner', 4000, 1000)]
    with pytest.raises(FileExistsError):
        timings.save(path)


def test_a_long_run_with_ever_new_names_keeps_a_bounded_history(timings, monkeypatch):
    monkeypatch.setattr(timing, "MAX_MARKS", 100)
    for number in range(2000):
        with Zone(str(number)):
            pass
        timings.end_frame()
    assert len(timings.history(10**6)) == 50
    assert list(timings) == ["other"]


def test_a_zone_that_raises_is_closed(timings):
    with pytest.raises(KeyError), Zone("failing"):
        raise KeyError
    timings.end_frame()
    assert timings["failing"] == pytest.approx(1)


def test_each_headless_game_has_its_own_zones():
    class Game(App):
        def tick(self, dt):
            with self.timings.zone("mine"):
                pass

    scene = Scene()
    scene.add(Mesh.box((9, 1, 9)))
    with Game(scene, headless=True) as game, App(scene, headless=True) as plain:
        game.advance(0.1), plain.advance(0.1)
    assert set(plain.timings) == set(game.timings) - {"mine"} >= {"hooks", "physics", "animation"}
    assert game.timings["mine"] > 0


def test_render_passes_are_timed_on_the_gpu_only_when_asked():
    scene, timings = Scene(), Timings()
    scene.add(Mesh.box((1, 1, 1)))
    with Renderer() as renderer, timings.activated():
        for timings.measure_gpu in False, True:
            for _ in range(5):
                renderer.capture(scene, Camera.look_at((2, 2, 2), (0, 0, 0)), (32, 32))
                timings.end_frame()
            assert timings["render: opaque"] > 0
            assert (timings.gpu.get("render: opaque", 0) > 0) == timings.measure_gpu
