import math
import pickle
import re
import tomllib
from pathlib import Path

import msgspec
import numpy as np
import pytest

import fpsgl
from fpsgl import LoadError, load_settings, save_settings
from fpsgl.control import PRESETS, settings_toml
from fpsgl.control.settings import schema, tree
from tests.control.stage import standing, tick, wandering, yard_world
from tools import settings_reference

ROOT = Path(__file__).parents[2]
SAMPLE = '# Für mich\npreset = "shooter"\n\n[gaits.walk]\nspeed = 4.0\n\n[animation.clips]\nwalk = "Café"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "mine.toml")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_overrides_its_preset_however_notepad_saves_it(load, encoding, newline):
    expected = load_settings("shooter").replace({"gaits.walk.speed": 4, "animation.clips.walk": "Café"})
    assert load(SAMPLE.replace("\n", newline), encoding) == expected
    assert (expected.gaits["walk"].speed, expected.gaits["walk"].jump_speed) == (4, 7)


def test_an_empty_file_is_the_default_preset(load):
    assert load("") == load_settings("default") == load_settings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[gaits.walk]\nsped = 4", "gaits.walk.sped; did you mean gaits.walk.speed?"),
        ("[gaits.wlak]\nspeed = 4", "did you mean gaits.walk?"),
        ("[gaits.Walk]\nspeed = 4", "did you mean gaits.walk?"),
        ("[gait.walk]\nspeed = 4", "did you mean gaits?"),
        ("[move]\ngravity = 9", "move.gravity; did you mean air.gravity?"),
        ("[body]\nheight = 2", "did you mean gaits.walk.height?"),
        ("fov = 90", "did you mean camera.fov?"),
        ('preset = "shoter"', "did you mean 'shooter'?"),
        ('[move]\nturning = "stear"', "move.turning cannot be 'stear'; did you mean 'steer'?"),
        ('[keys]\njump = "spcae"', "keys.jump cannot be 'spcae'; did you mean 'space'?"),
        ('[keys]\njmup = "j"', "did you mean 'jump'?"),
        ('[controls]\ntoggle = "crouhc"', "did you mean 'crouch'?"),
        ('[animation.clips]\nwalking = "W"', "did you mean 'walk'?"),
        ("[air]\ngravity = -9.81", "air.gravity must be a number from 0 to 500, not -9.81"),
        ("[air]\ngravity = nan", "air.gravity must be a number"),
        ("[air]\ngravity = true", "air.gravity must be a number"),
        ('[air]\ngravity = "9"', "air.gravity must be a number"),
        ("[bob]\nenabled = 1", "bob.enabled must be true or false"),
        ("bob = false", "bob must be a table"),
        ("[bob]\ncurve = [[1, 0], [1, 1]]", "bob.curve must have its keys in rising order"),
        ("[bob]\ncurve = [[0, 0], [1, inf]]", "bob.curve must hold numbers"),
        ("[fov_kick]\ncurve = []", "fov_kick.curve must be 2 to 32 keys"),
        ("[look]\nmin_pitch = 50\nmax_pitch = 40", "look.min_pitch (50) must not be above look.max_pitch (40)"),
        ("[gaits.jump]\nspeed = 1", "a gait cannot be called 'jump'"),
        ("[air]\ngravity = 9,81", "line 2, column 12): 'gravity = 9,81'"),
        ("version = 2", "reads version 1"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_way_out(load, text, message):
    with pytest.raises(LoadError, match=f"mine.toml: .*{re.escape(message)}"):
        load(text)


def test_a_name_that_is_neither_preset_nor_file(tmp_path):
    with pytest.raises(LoadError, match=r"clasic: no such file or preset; did you mean classic\?"):
        load_settings("clasic")
    with pytest.raises(LoadError, match="must be a TOML file"):
        load_settings(tmp_path)


def test_mutated_files_load_or_give_a_load_error(tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "mutant.toml"
    original = (ROOT / "assets/presets/classic.toml").read_bytes()
    refused = 0
    for _ in range(150):
        data = bytearray(original)
        data[random.integers(len(data))] = random.choice([*b'[]{}=."-09ae\n', 0, 200])
        path.write_bytes(data)
        try:
            fpsgl.Player(fpsgl.World(), (0, 0, 0), load_settings(path)).step(fpsgl.Input(move=(0, 1)), 0.1)
        except LoadError:
            refused += 1
    assert 0 < refused < 150


def test_keys_are_taken_as_people_write_them(load):
    keys = load('[keys]\nrun = "Shift"\ncrouch = ["Left Ctrl", "C"]\nfly = []').keys
    assert (keys["run"], keys["crouch"], keys["fly"]) == (("left_shift", "right_shift"), ("left_control", "c"), ())
    assert keys["jump"] == ("space",)


def test_standing_sets_three_gaits_at_once_and_the_eye_follows_the_height(load):
    gaits = load("[gaits.standing]\nheight = 1.2\n[gaits.run]\neye_height = 1").gaits
    assert [(gait.height, gait.eye_height) for gait in gaits.values()] == [
        (1.2, 1.1),
        (1.2, 1.1),
        (1.2, 1),
        (1.2, 1.05),
    ]


def test_clips_are_found_beside_the_file_and_saved_relative_to_it(load, tmp_path):
    settings = load("[audio]\nfootsteps = 'sfx\\a.wav'\njump = []\n[audio.surfaces]\n'Wood.001' = ['b.ogg']")
    assert [settings.audio.clips(sound) for sound in ("footsteps", "jump", "land")] == [
        (str(tmp_path / "sfx" / "a.wav"),),
        (),
        None,
    ]
    assert settings.audio.surfaces == {"Wood.001": (str(tmp_path / "b.ogg"),)}
    save_settings(settings, tmp_path / "saved.toml")
    assert tomllib.loads((tmp_path / "saved.toml").read_text("utf-8"))["audio"]["footsteps"] == ["sfx/a.wav"]
    assert load_settings(tmp_path / "saved.toml") == settings


def test_a_value_declared_after_a_table_is_written_before_it():
    class Late(schema.Section):
        clips: dict[str, str]
        speed: float

    written = [key for key, _, _ in tree.walk({"clips": {"run": "Run"}, "speed": 1.0}, Late)]
    assert written == [("speed",), ("clips",), ("clips", "run")]


@pytest.mark.parametrize("preset", PRESETS)
def test_the_printed_file_is_complete_and_keeps_a_users_text(load, preset):
    settings = load_settings(preset).replace({"animation.clips.run": 'a"\n]\\ # [', "gaits.bück.height": 0.7})
    text = settings_toml(settings)
    assert load(text) == settings == pickle.loads(pickle.dumps(settings))
    other = load(text.replace(f'preset = "{preset}"', 'preset = "classic"'))
    assert other.replace({"preset": preset}) == settings


def test_saving_never_overwrites_unless_told_and_leaves_nothing_behind(tmp_path):
    path = tmp_path / "mine.toml"
    save_settings(load_settings("orbit"), path)
    with pytest.raises(FileExistsError):
        save_settings(load_settings("classic"), path)
    assert load_settings(path).preset == "orbit"
    save_settings(load_settings("classic"), path, overwrite=True)
    assert (load_settings(path).preset, list(tmp_path.iterdir())) == ("classic", [path])


def test_a_save_that_fails_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("no space")

    path = tmp_path / "mine.toml"
    path.write_text("# mine")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        save_settings(load_settings(), path, overwrite=True)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("# mine", [path])


def test_every_number_can_be_dragged_to_either_end_while_playing():
    settings = load_settings()
    player = standing(world=yard_world())
    numbers = [field for field in settings.fields() if field.low is not None]
    assert all(field.description and field.low <= field.value <= field.high for field in numbers)
    for count, field in enumerate(numbers):
        for value in (field.low, field.high):
            if field.key in ("look.min_pitch", "look.max_pitch", "orbit.min_distance", "orbit.max_distance"):
                value = field.value
            player.settings = settings.replace({field.key: value})
            player.view = ("first", "third")[count % 2]
            player.teleport((0, 0, 1))
            for input in wandering(count, 120)[::10]:
                tick(player, input)
            assert math.isfinite(sum(player.camera(0.5).position) + player.animation().phase), field.key


def test_settings_built_by_hand_are_checked_too():
    settings = load_settings()
    broken = msgspec.structs.replace(settings, air=msgspec.structs.replace(settings.air, gravity=math.nan))
    with pytest.raises(ValueError, match=r"air\.gravity"):
        fpsgl.Player(fpsgl.World(), (0, 0, 0), broken)


def test_a_version_1_file_still_opens():
    settings = load_settings(Path(__file__).with_name("fixtures") / "settings-v1.toml")
    assert (settings.preset, settings.gaits["prone"].speed, settings.keys["prone"]) == ("shooter", 0.8, ("z",))
    assert (settings.air.gravity, settings.controls.toggle) == (18, ("crouch",))


def test_the_reference_page_is_true():
    written = settings_reference.PAGE.read_text("utf-8").partition(settings_reference.HEADING)[2]
    assert written == settings_reference.reference(), "run: python -m tools.settings_reference"


@pytest.mark.parametrize("page", ["unity.md", "player.md", "third-person.md"])
def test_every_setting_that_a_page_names_exists(page):
    keys = {field.key for field in load_settings().fields()}
    sections = "|".join({key.partition(".")[0] for key in keys})
    named = re.findall(rf"`((?:{sections})\.[\w.]+)`", (ROOT / "docs" / page).read_text("utf-8"))
    assert named
    assert {key.replace(".standing.", ".walk.") for key in named} <= keys


def test_a_list_left_open_at_the_end_is_quoted(tmp_path):
    path = tmp_path / "open.toml"
    path.write_text('[keys]\njump = ["space"\n\n')
    with pytest.raises(LoadError, match=r'jump = \["space"'):
        load_settings(path)


def test_a_preset_named_under_a_table_is_sent_to_the_top(tmp_path):
    path = tmp_path / "late.toml"
    path.write_text('[gaits.walk]\nspeed = 4\npreset = "shooter"\n')
    with pytest.raises(LoadError, match="preset goes at the top"):
        load_settings(path)


def test_stored_adventure_files_keep_the_pitch_limits_that_they_give_or_need(load):
    stored = load_settings("adventure").replace({"look.min_pitch": -45, "look.max_pitch": 75})
    assert load(settings_toml(stored)) == stored
    assert load('preset = "adventure"\n[look]\nmin_pitch = 50').look.max_pitch == 75
