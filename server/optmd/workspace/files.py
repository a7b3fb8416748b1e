"""Reads and writes users' files. A write is whole or not at all, and never over unseen text."""

import codecs
import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from optmd import limits
from optmd.errors import OptmdError
from optmd.workspace.merge import merged

LOCK_SECONDS = 10


def read_text(path: Path) -> str | None:
    """None if there is no such file. Line ends stay as saved; a byte-order mark is dropped."""
    try:
        if path.exists() and not path.is_file():
            raise OptmdError(f"{path} is not a file.")
        if path.stat().st_size > limits.MAX_SCRIPT_CHARACTERS:
            raise OptmdError(
                f"{path} is over the limit of {limits.MAX_SCRIPT_CHARACTERS:,} bytes."
                " Move its data into a CSV file."
            )
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return None
    except UnicodeDecodeError as error:
        raise OptmdError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except OSError as error:
        raise OptmdError(f"Cannot read {path}: {error.strerror}.") from error


def write_text(path: Path, before: str | None, after: str) -> str:
    """Carries the change from `before` to `after` into the file as it is now, and gives that text.

    What someone else has changed meanwhile wins.
    """
    target = path.resolve()
    try:
        with _alone(path):
            now = read_text(target)
            if now != before and (now is None or before is None):
                event = "deleted" if now is None else "created"
                raise OptmdError(f"{path} was {event} while optmd worked, so nothing was written.")
            text = after if now is None or before is None else merged(before, after, now)
            if text != now:
                has_mark = now is not None and target.read_bytes().startswith(codecs.BOM_UTF8)
                _replace(target, text.encode("utf-8-sig" if has_mark else "utf-8"))
            return text
    except OSError as error:
        raise OptmdError(f"Cannot write {path}: {error.strerror}. It is unchanged.") from error


def write_bytes(target: Path, content: bytes) -> None:
    """Whole or not at all."""
    with _alone(target):
        _replace(target, content)


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """One lock serves all files: a write is brief, and a lock for each would pile up on disk."""
    from filelock import FileLock, Timeout
    from platformdirs import user_cache_path

    guard = FileLock(user_cache_path("optmd", appauthor=False) / "write.lock", LOCK_SECONDS)
    try:
        guard.acquire()
    except Timeout as error:
        raise OptmdError(
            f"{path} was not written, as another optmd is writing. Try again."
        ) from error
    except OSError:
        pass  # With no cache folder there is no lock, but `write_text` still compares the texts.
    try:
        yield
    finally:
        guard.release()


def _replace(target: Path, content: bytes) -> None:
    exists = target.exists()
    if exists and not os.access(target, os.W_OK):
        raise OptmdError(f"{target} is read-only, so nothing was written.")
    target.parent.mkdir(parents=True, exist_ok=True)
    # A process that was killed in mid-write could not remove its own.
    for abandoned in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            abandoned.unlink()
    temporary = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
