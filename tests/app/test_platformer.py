"""examples/platformer.py, played as a player would."""

import pytest

from tests.app.platformer_bot import example, play

Game = example["Game"]


def test_it_is_won_with_every_move_and_the_recording_replays(tmp_path):
    modes, running_kills, slimes = set(), 0, 0
    with Game(headless=True, record=tmp_path / "run.jsonl") as game:
        for _ in play(game):
            modes.add(game.player.mode)
            running_kills += len(game.slimes) == slimes - 1 and game.player.animation(1).speed > 4
            slimes = len(game.slimes)
        assert (game.hud.menu.title, game.number) == ("You win!", 1)
    assert modes == {"walk", "dash", "climb", "swim", "mantle"}
    assert running_kills >= 3
    assert game.score > 40

    again = Game(headless=True, replay=tmp_path / "run.jsonl")
    again.run()
    assert again.replay.departure is None
    assert (again.number, again.score, again.player.position) == (1, game.score, game.player.position)


def test_three_falls_end_the_game_and_trying_again_starts_afresh():
    with Game(headless=True) as game:
        game.advance(10, keys={"w"})
        assert (game.hud.menu.title, game.hearts) == ("Out of hearts", 0)
        game.advance(0.1, keys={"enter"})
        assert (game.hud.menu, game.hearts, game.score) == (None, 3, 0)
        assert game.player.position == pytest.approx(game.level.spawn, abs=0.02)
