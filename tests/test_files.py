import os
import stat
import sys

import pytest

from fpsgl.files import write_atomically

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, links and pipes")


def mode_of(file):
    return stat.S_IMODE(os.stat(file).st_mode)  # noqa: PTH116 (it may be a descriptor)


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_neither_the_draft_nor_the_new_file_is_more_readable_than_the_old(tmp_path, monkeypatch, mode):
    path, real_open, seen = tmp_path / "private", os.open, []
    path.write_text("old")
    path.chmod(mode)
    os.utime(path, (0, 0))

    def watched_open(*arguments):
        seen.append(mode_of(descriptor := real_open(*arguments)))
        return descriptor

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", watched_open)
        patch.setattr(os, "fsync", lambda descriptor: seen.append(mode_of(descriptor)))
        write_atomically(path, b"new")
    assert seen == [0o600, mode]
    assert (path.read_text(), mode_of(path), list(tmp_path.iterdir())) == ("new", mode, [path])
    assert path.stat().st_mtime > 0


def test_a_new_file_has_the_usual_mode(tmp_path):
    (tmp_path / "usual").touch()
    write_atomically(tmp_path / "new", b"data", overwrite=False)
    assert mode_of(tmp_path / "new") == mode_of(tmp_path / "usual")


@posix
def test_the_longest_name_is_written_through_a_link(tmp_path):
    (tmp_path / "link").symlink_to("n" * 255)
    write_atomically(tmp_path / "link", b"data")
    assert (tmp_path / "link").is_symlink() and (tmp_path / ("n" * 255)).read_bytes() == b"data"


@posix
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(PermissionError, match="regular"):
        write_atomically(tmp_path / "pipe", b"data")
    assert (tmp_path / "pipe").is_fifo()
