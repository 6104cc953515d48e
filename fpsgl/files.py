"""Where our own files are, and writing users' files without losing or exposing any."""

import contextlib
import errno
import os
import secrets
import shutil
import stat
import sys
from importlib import resources
from pathlib import Path

ASSETS = Path(str(resources.files("fpsgl.assets")))


def write_atomically(path: str | os.PathLike[str], data: bytes, overwrite: bool = True) -> None:
    """Leaves either the old file or the whole new one, which those who could read the old one can read, and no others.

    Raises FileExistsError if the file exists, unless `overwrite`.
    """
    target = Path(os.path.realpath(path))  # through a link, not over it
    if replacing := os.path.lexists(target):
        if not overwrite:
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), os.fspath(path))
        if not target.is_file() or not os.access(target, os.W_OK):  # renaming over it would ask neither
            raise PermissionError(errno.EACCES, "It is read-only, or not a regular file", os.fspath(path))
    draft, mode = target.with_name(f".fpsgl-{secrets.token_hex(8)}.tmp"), 0o600 if replacing else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if replacing:
                _copy_permissions(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            target.touch(exist_ok=False)  # claims the name, or fails, in one step
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(original: Path, copy: Path) -> None:
    old = original.stat()
    if sys.platform != "win32":
        with contextlib.suppress(OSError):  # only a member may give a file to a group, and only root to a user
            os.chown(copy, -1, old.st_gid)
            os.chown(copy, old.st_uid, -1)
    if copy.stat().st_gid == old.st_gid:
        shutil.copystat(original, copy)  # with Linux's access control lists; writing renews the time
    else:
        copy.chmod(stat.S_IMODE(old.st_mode) & ~stat.S_IRWXG)
