"""Which saves a watch reports, whenever they land."""

import os
import time

import pytest

from fpsgl import LoadError
from fpsgl.watch import FileWatcher


def reports(watch):
    return sum(watch.changed(1) for _ in range(4))


def fail(path):
    raise LoadError(path, "is broken")


@pytest.fixture
def files(tmp_path):
    paths = tmp_path / "level.gltf", tmp_path / "wall.png"
    for path in paths:
        path.write_text("old")
    return paths


def test_a_file_is_reloaded_once_and_only_when_its_exporter_has_finished(files):
    watch = FileWatcher(files[0])
    for written in ("", "half", "half and the rest"):
        files[0].write_text(written)
        assert not watch.changed(1)
    assert [watch.changed(1) for _ in range(3)] == [True, False, False]


@pytest.mark.parametrize("ahead", [0, 3600])
def test_files_saved_just_before_loading_or_dated_in_the_future_are_not_reloaded(files, ahead):
    os.utime(files[1], (time.time() + ahead,) * 2 if ahead else None)
    watch = FileWatcher(files[0])
    watch.load(lambda: files, list)
    assert reports(watch) == 0


@pytest.mark.parametrize("saved", [0, 1], ids=["level", "texture"])
@pytest.mark.parametrize("earlier_loads", [0, 1])
def test_a_save_during_loading_is_reported_once(files, saved, earlier_loads):
    watch = FileWatcher(files[0])
    for _ in range(earlier_loads):
        watch.load(lambda: files, list)
    watch.load(lambda: files[saved].write_text("new"), lambda _: files)
    assert reports(watch) == 1


def test_a_save_that_mends_a_file_during_its_failing_reload_is_reported(files):
    watch = FileWatcher(files[0])
    with pytest.raises(LoadError):
        watch.load(lambda: (files[0].write_text("mended"), fail(files[0])))
    assert reports(watch) == 1


@pytest.mark.parametrize("name", ["wall.png", "new.bin", "buffers/new.bin", "cut.bin"])
def test_a_failed_reload_is_tried_again_when_a_file_that_it_may_need_is_saved(files, tmp_path, name):
    (tmp_path / "buffers").mkdir()
    (tmp_path / "cut.bin").write_text("half")
    watch = FileWatcher(files[0])
    watch.load(lambda: files, list)
    with pytest.raises(LoadError):
        watch.load(lambda: fail(files[0]))
    assert reports(watch) == 0
    (tmp_path / name).write_text("the whole of it")
    assert reports(watch) == 1


@pytest.mark.parametrize("name", ["maps/roof.png", "Maps/Roof.PNG"])
def test_a_missing_file_is_noticed_in_any_letter_case(files, tmp_path, name):
    watch = FileWatcher(files[0])
    watch.load(lambda: [tmp_path / "maps" / "roof.png"], list)
    (tmp_path / name).parent.mkdir()
    assert reports(watch) == 0
    (tmp_path / name).write_text("tiles")
    assert reports(watch) == 1


def test_settings_that_name_a_missing_sound_are_tried_again_when_it_arrives(tmp_path):
    watch = FileWatcher(tmp_path / "mine.toml")
    with pytest.raises(LoadError):
        watch.load(lambda: fail(tmp_path / "step.wav"))
    (tmp_path / "step.wav").write_text("RIFF")
    assert reports(watch) == 1


def test_polling_names_each_saved_file_at_once_even_with_the_same_size_and_time(files, tmp_path):
    watch, new = FileWatcher(), tmp_path / "new.glsl"
    for path in *files, new:
        watch.add(path)
    assert watch.poll() == set()
    status = files[1].stat()
    files[1].write_text("new")
    os.utime(files[1], ns=(status.st_atime_ns, status.st_mtime_ns))
    watch.add(files[1])
    assert [watch.poll(), watch.poll()] == [{files[1]}, set()]
    files[0].rename(new)
    assert watch.poll() == {files[0], new}
