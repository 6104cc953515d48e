"""examples/arena.py, played as a player would."""

import math

from tests.app.arena_bot import Arena, play, turn_to


def outcome(game):
    return game.score, game.health, game.loaded, game.spare, game.player.position, game.random.random()


def test_the_arena_is_won_and_the_win_replays(tmp_path):
    with Arena(headless=True, seed=1, record=tmp_path / "run.jsonl") as game:
        play(game, lambda: game.score)
        game.advance(0.5, {"escape"})
        assert game.paused
        game.advance(0.1, {"enter"})
        play(game, lambda: game.hud.menu)
        assert game.hud.menu.title == "Victory"
        assert game.score == 100 * (4 + 2 * 7 + 3 * 11)
    replayed = Arena(headless=True, replay=tmp_path / "run.jsonl")
    replayed.run()
    assert replayed.replay.departure is None
    assert outcome(replayed) == outcome(game)


def test_robots_come_round_a_wall_for_a_player_who_hides_and_the_game_starts_again():
    with Arena(headless=True, seed=2) as game:
        game.advance(0.5)
        barrel = min(game.barrels, key=lambda one: math.dist(one.position, game.player.position))
        for _ in range(8):
            turn_to(game, barrel.position)
        game.advance(0.05, {"mouse_left"})
        assert barrel not in game.barrels
        game.player.teleport((11.8, 0, 9))
        while not game.hud.menu and game.time < 40:
            game.advance(1)
        assert (game.hud.menu.title, game.health) == ("You fell", 0)
        game.advance(0.1, {"enter"})
        assert (game.health, game.wave, len(game.barrels), len(game.robots) + game.coming) == (100, 1, 4, 4)
