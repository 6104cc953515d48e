import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import fpsgl
from fpsgl import Input, LoadError
from fpsgl.control import RecordedLevel, Recorder, Replay, fingerprint, load_recording
from tests.control.stage import (
    AHEAD,
    RUN,
    add_block,
    everything_about,
    flat_world,
    play,
    tick,
    wandering,
    yard_world,
)

VERSION_1 = Path(__file__).with_name("fixtures") / "recording-v1.jsonl"


def play_with_everything(player):
    """Four seconds that use each way of changing a player."""
    random, seen = np.random.default_rng(0), []
    between_ticks = {
        20: lambda: setattr(player, "view", "third"),
        30: lambda: player.zoom(np.float32(1.3)),
        40: lambda: player.add_velocity(np.array([2, 6, 0.1], "f4")),
        70: lambda: setattr(player, "strides", {"walk": [(1, 1.2)]}),
        90: lambda: player.teleport([1, 0, 2], yaw=45),
        100: lambda: setattr(player, "settings", fpsgl.load_settings("classic").replace({"gaits.prone.height": 0.6})),
        150: lambda: setattr(player, "flying", True),
        170: lambda: setattr(player, "flying", False),
    }
    for count, input in enumerate(wandering(0, 240)):
        between_ticks.get(count, lambda: None)()
        if count % 7 == 0:
            for right, up in random.normal(0, 60, (2, 2)):
                player.look(right, up)
        if 140 < count < 160:
            input = Input(np.array(input.move), held={"prone"}, rise=0.5)
        seen.append(everything_about(player, tick(player, input)))
    return seen


def replayed(path, world):
    replay = Replay(load_recording(path), world)
    return replay, [everything_about(replay.player, tick(replay.player, input, dt)) for input, dt in replay]


@pytest.fixture
def recorded(tmp_path):
    path = tmp_path / "run.jsonl"
    with Recorder(path, RecordedLevel("yard.glb", 2.0, fingerprint="abc")) as recorder:
        return path, play_with_everything(fpsgl.Player(yard_world(), (0, 0, 0), yaw=10, pitch=5, recorder=recorder))


def test_a_replay_has_the_same_bits_through_respawns_view_switches_and_tuning(recorded):
    path, seen = recorded
    replay, again = replayed(path, yard_world())
    assert (again, replay.departure) == (seen, None)


def test_a_recording_names_its_level_and_holds_its_settings_and_a_position_every_second(recorded):
    recording = load_recording(recorded[0])
    assert recording.level == RecordedLevel("yard.glb", 2.0, "y", "abc")
    assert (recording.settings, recording.ticks, recording.duration) == (fpsgl.load_settings(), 240, approx(4))
    lines = [json.loads(line) for line in recorded[0].read_text().splitlines()]
    assert [line["time"] for line in lines if line.get("do") == "position"] == approx([1, 2, 3, 4, 4])


def test_key_states_used_as_numbers_are_recorded_as_numbers(tmp_path):
    with Recorder(tmp_path / "run") as recorder:
        player = fpsgl.Player(flat_world(), (0, 0, 0), recorder=recorder)
        player.look(True, False)
        play(player, Input(move=(False, True), run=1, held="crouch"), 0.5)
    assert replayed(tmp_path / "run", flat_world())[0].player.position == player.position


def test_a_rollback_is_replayed(tmp_path):
    with Recorder(tmp_path / "run") as recorder:
        player = fpsgl.Player(flat_world(), (0, 0, 0), recorder=recorder)
        start = player.snapshot()
        play(player, RUN, 1.5)
        player.restore(start)
        play(player, AHEAD, 1.5)
    replay, _ = replayed(tmp_path / "run", flat_world())
    assert (replay.player.position, replay.departure) == (player.position, None)


def test_a_changed_level_is_reported_with_the_time_of_the_departure(tmp_path):
    with Recorder(tmp_path / "run") as recorder:
        play(fpsgl.Player(flat_world(), (0, 0, 0), recorder=recorder), AHEAD, 5)
    world = flat_world()
    add_block(world, (-5, 0, -11), (5, 3, -10))
    replay, _ = replayed(tmp_path / "run", world)
    assert replay.departure == (approx(3), approx(2.2, abs=0.2))


def test_a_fingerprint_changes_with_the_geometry_and_not_with_the_array_types():
    vertices, triangles = np.eye(3), [[0, 1, 2]]
    assert fingerprint(vertices, triangles) == fingerprint(vertices.astype("f4"), np.array(triangles, "u2"))
    assert fingerprint(vertices, triangles) != fingerprint(vertices * 1.001, triangles)


def test_after_a_kill_every_tick_is_there(tmp_path):
    script = (
        "import os, sys, fpsgl, fpsgl.control as control\n"
        "player = fpsgl.Player(fpsgl.World(), (0, 0, 0), recorder=control.Recorder(sys.argv[1]))\n"
        "for _ in range(100): player.step(fpsgl.Input(), 1 / 60)\n"
        "os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "run"]).returncode == 9
    assert load_recording(tmp_path / "run").ticks == 100


def test_a_torn_last_line_crlf_a_bom_and_blank_lines_are_taken_in_stride(recorded):
    path, seen = recorded
    text = path.read_text()
    torn = text[: text.rindex('{"do":"step"') + 20]
    path.write_bytes(torn.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert replayed(path, yard_world())[1] == seen[:-1]


def test_an_existing_file_is_kept_unless_told_otherwise(recorded):
    with pytest.raises(FileExistsError):
        Recorder(recorded[0])
    assert load_recording(recorded[0]).ticks == 240


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fpsgl-recording", "other", "not an fpsgl recording"),
        ('"version":2', '"version":3', "a version 3 recording"),
        ('"scale":2.0', '"scale":"big"', "line 1: .*scale"),
        ('"scale":2.0', '"scale":1e300', "line 1: .*scale"),
        ('"gravity":20.0', '"gravity":-1', "line 2: air.gravity"),
        ('"dt":0.0', '"dt":-0.0', r"line \d+: .*dt"),
        ('"do":"zoom"', '"do":"exec"', r"line \d+: .*exec"),
        ('"held":["prone"]', '"held":["swim"]', r"line \d+: a held gait cannot be 'swim'"),
    ],
)
def test_a_damaged_recording_names_the_line_and_the_cause(recorded, old, new, message):
    path = recorded[0]
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(LoadError, match=f"run.jsonl: {message}"):
        load_recording(path)


def test_mutated_recordings_play_or_give_a_load_error(tmp_path):
    random, path, refused = np.random.default_rng(0), tmp_path / "mutant", 0
    for _ in range(60):
        data = bytearray(VERSION_1.read_bytes())
        data[random.integers(len(data))] = random.choice([*b'[]{}:,"-09e\n', 0, 200])
        path.write_bytes(data[: random.integers(len(data) * 3)])
        try:
            replay = Replay(load_recording(path), flat_world())
            for input, dt in replay:
                replay.player.step(input, dt)
        except LoadError:
            refused += 1
    assert 0 < refused < 60


def test_a_version_1_recording_still_opens_and_plays():
    replay, seen = replayed(VERSION_1, yard_world())
    assert (len(seen), replay.player.settings.preset, replay.player.time) == (240, "classic", approx(4))


def test_a_sound_whose_name_is_not_utf_8_is_recorded_in_plain_json(tmp_path):
    settings = fpsgl.load_settings().replace({"audio.jump": ["caf\udce9.wav"]})
    with Recorder(tmp_path / "run") as recorder:
        fpsgl.Player(flat_world(), (0, 0, 0), settings, recorder=recorder)
    assert load_recording(tmp_path / "run").settings == settings
    assert json.loads((tmp_path / "run").read_text("ascii").splitlines()[1])["do"] == "start"
