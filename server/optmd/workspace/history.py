"""Earlier versions of a script's checked blocks: from memory, the cache, the disk or git.

None is trusted. Whoever uses one proves it against a seal.
"""

import json
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from optmd import limits
from optmd.errors import OptmdError
from optmd.link.anchors import Pair, Version
from optmd.link.restoring import version_of
from optmd.link.seals import recorded_hash, seal_of
from optmd.script.document import Script
from optmd.script.reader.read import read_script
from optmd.workspace.files import read_text

GIT_SECONDS = 2
Versions = dict[str, Version]  # By id and hash, the oldest first.


@dataclass(frozen=True)
class BlockHistory:
    script_path: Path

    def note(self, pair: Pair) -> None:
        """Remembers the sealed blocks for as long as this process lives."""
        known = _in_memory(self.script_path)
        for anchor in pair.anchors:
            key = f"{anchor.id} {recorded_hash(anchor.block.marker)}"
            if anchor.sealed and key not in known:
                known[key] = version_of(pair.script, anchor.block)

    def keep(self, pair: Pair) -> None:
        from optmd.llm.cache import cache_entry

        self.note(pair)
        known, cached = _in_memory(self.script_path), self._cached()
        if not known.keys() <= cached.keys():
            latest = list((cached | known).items())[-2 * limits.MAX_ANCHORS :]
            with cache_entry(self._cache_file()) as entry:
                entry.write_text(json.dumps(dict(latest)))

    def find(self, name: str, seal_hash: str) -> Version | None:
        known, key = _in_memory(self.script_path), f"{name} {seal_hash}"
        if key not in known and (version := self._cached().get(key)):
            known[key] = version
        if key not in known:  # The editor may hold changes that are not saved yet.
            with suppress(OptmdError):
                saved = read_script(read_text(self.script_path) or "")
                block = saved.by_id.get(name)
                if block and (seal := seal_of(block, saved)) and seal.holds:
                    known |= _claiming(saved, name, seal_hash)
        return known.get(key) or _committed(self.script_path, name, seal_hash).get(key)

    def _cache_file(self) -> Path:
        from platformdirs import user_cache_path

        key = sha256(os.fsencode(self.script_path.resolve())).hexdigest()[:32]
        return user_cache_path("optmd", appauthor=False) / "blocks" / f"{key}.json"

    def _cached(self) -> Versions:
        with suppress(OSError, ValueError, TypeError, AttributeError):
            stored = json.loads(self._cache_file().read_bytes())
            return {key: Version(*fields) for key, fields in stored.items()}
        return {}


@lru_cache(maxsize=64)
def _in_memory(script_path: Path) -> Versions:
    return {}


def _claiming(script: Script, name: str, seal_hash: str) -> Versions:
    block = script.by_id.get(name)
    if block and "checked" in block.marker.attributes and recorded_hash(block.marker) == seal_hash:
        return {f"{name} {seal_hash}": version_of(script, block)}
    return {}


@lru_cache(maxsize=1024)
def _committed(path: Path, name: str, seal_hash: str) -> Versions:
    if not any((folder / ".git").exists() for folder in path.resolve().parents):
        return {}
    modified = path.stat().st_mtime_ns if path.exists() else 0
    return _claiming(read_script(_last_commit(path, modified)), name, seal_hash)


@lru_cache(maxsize=8)
def _last_commit(path: Path, modified: int) -> str:
    import subprocess

    git = shutil.which("git")
    # `cat-file` runs no hook or filter, and with no protocol a partial clone fetches nothing.
    command = [str(git), "-C", str(path.parent), "cat-file", "blob", f"HEAD:./{path.name}"]
    with suppress(OSError, subprocess.SubprocessError, UnicodeError):
        if git and os.path.isabs(git):
            return subprocess.run(
                command,
                env={**os.environ, "GIT_ALLOW_PROTOCOL": ""},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=GIT_SECONDS,
                check=True,
            ).stdout.decode("utf-8-sig")
    return ""
