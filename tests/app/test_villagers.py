import math

from fpsgl.app import App
from fpsgl.app.replay import ReplaySession


def test_villagers_stroll_only_when_asked_for_and_again_in_a_replay(tmp_path):
    plain = App(headless=True)
    plain.close()
    assert plain.level.agents == []
    app = App(headless=True, villagers=True, record=tmp_path / "run.jsonl")
    starts = [agent.position for agent in app.level.agents]
    app.advance(3, keys={"w"})
    app.close()
    ends = [agent.position for agent in app.level.agents]
    assert len(ends) == 4 and all(math.dist(*pair) > 1 for pair in zip(starts, ends, strict=True))
    session = ReplaySession(tmp_path / "run.jsonl")
    list(session.ticks())
    assert session.faithful and [agent.position for agent in session.simulation.level.agents] == ends
