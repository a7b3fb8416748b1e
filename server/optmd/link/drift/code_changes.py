"""What has become of the blocks, the code around them and the columns of the data files."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from optmd.data.files import DataFiles
from optmd.data.grid import Grid
from optmd.data.labels import bare
from optmd.errors import OptmdError
from optmd.language.lists import few
from optmd.link.anchors import Pair
from optmd.link.drift.records import Change
from optmd.link.loads import all_uses
from optmd.problem.locate import sentences_at
from optmd.problem.tokens import digest_of
from optmd.script.pair_seal import PairSeal, Record
from optmd.script.reader.scaffolding import module_form
from optmd.text import Span, fold

_BETWEEN_COLUMNS = " | "


def missing_blocks(pair: Pair, seal: PairSeal) -> Iterator[Change]:
    for name, record in seal.blocks.items():
        if name not in pair.by_id:
            own = record.listed("text")
            sentences = tuple(s for s in pair.problem.sentences if digest_of(s.text) in own)
            main = [s for s in sentences if digest_of(s.text) == own[-1]] or sentences
            yield Change(
                "missing-block",
                f"The script has lost the block `{name}`"
                + (", which implemented this." if sentences else " since it was checked.")
                + " Restore it, or accept that it is gone.",
                "code",
                sentences=sentences,
                problem_span=(main or pair.problem.sentences)[0].span
                if pair.problem.sentences
                else None,
                script_span=pair.script.header_line,
                old=(record,),
            )


def code_records(pair: Pair) -> list[tuple[Record, Span]]:
    """The code outside blocks that counts, and the user's own files that it imports."""
    found = []
    for each in pair.script.scaffolding:
        if each.counts:
            record = Record("code", each.digest, note=each.described)
            found.append((record.with_fields(value="yes" * each.is_value), each.span))
            found += ((record, each.span) for record in _modules(pair, each.modules))
    return found


def _modules(pair: Pair, names: Iterable[str]) -> Iterator[Record]:
    """Those beside the script, and those that they import in turn. None of them is run."""
    seen: set[str] = set()
    files, pending = pair.evaluator.load, list(names)
    while pending and isinstance(files, DataFiles):
        stem = pending.pop()
        for path in {f"{stem}.py", f"{stem}/__init__.py"} - seen:
            seen.add(path)
            with suppress(OptmdError):
                digest, imported = files.source(path, module_form)
                yield Record("code", digest, note=f"the file {path}")
                # An import counts from the script's folder, or from beside the file.
                beside = (posixpath.normpath(f"{posixpath.dirname(path)}/{n}") for n in imported)
                pending += [*imported, *(name.lstrip("/") for name in beside)]


def code_changes(pair: Pair, seal: PairSeal) -> Iterator[Change]:
    current = code_records(pair)
    spare = Counter(record.key for record in seal.by_subject["code"])
    added = []
    for record, span in current:
        spare[record.key] -= 1
        added += [(record, span)] * (spare[record.key] < 0)
    # A value that nothing reads any longer is still there.
    spare.subtract(each.digest for each in pair.script.scaffolding if not each.counts)
    gone = []
    for record in seal.by_subject["code"]:
        gone += [record] * (spare[record.key] > 0)
        spare[record.key] -= 1
    advice = "It is outside every block, and can change the plan. Undo that, or accept the change."
    # A changed header changes all below it, so values and other code make one change each.
    for value in ("", "yes"):
        new = [(record, span) for record, span in added if record.get("value") == value]
        old = tuple(record for record in gone if record.get("value") == value)
        if not (new or old):
            continue
        record, span = new[0] if new else (old[0], Span(0, 0))
        what = "is gone" if not new else "has changed" if old else "is new"
        more = max(len(new), len(old)) - 1
        also = f", with {more} more line{'s' * (more > 1)}" * (more > 0)
        yield Change(
            "stray-change",
            f"Since the script was checked, {record.note} {what}{also}. {advice}",
            "code",
            script_span=span if new else pair.script.header_line,
            old=old,
            new=tuple(record for record, _ in new),
        )


class _Columns(NamedTuple):
    names: list[str]
    grid: Grid | None
    mention: Span | None


def data_paths(pair: Pair) -> dict[str, Span | None]:
    """Each file that the script loads or the problem names, and where it is first named."""
    files = pair.evaluator.load
    locate = files.from_problem if isinstance(files, DataFiles) else str
    named = {locate(each.path): each.span for each in reversed(pair.problem.files)}
    return {**dict.fromkeys(use.loading.path for use in all_uses(pair)), **named}


def _tables(pair: Pair) -> dict[str, _Columns]:
    """Each table in the files of the pair, if it can be read just now."""
    files, found = pair.evaluator.load, {}
    if not isinstance(files, DataFiles):
        return {}
    for name, span in data_paths(pair).items():
        with suppress(OptmdError):
            if name.lower().endswith(".json"):
                content = files("json.load", name, {})
                # The keys at the top are fields, and not labels, if the script asks for one.
                keys = list(content) if isinstance(content, dict) else []
                is_asked = any(
                    f'["{key}"]' in pair.script.text.replace("'", '"') for key in keys[:99]
                )
                fields = dict.fromkeys([*(keys if is_asked else ()), *_fields(content)])
                found[name] = _Columns(list(fields), None, span)
                continue
            for sheet in files.worksheets(name) if name.lower().endswith(".xlsx") else [""]:
                with suppress(OptmdError):  # A sheet of notes or charts has no columns.
                    grid = files.sheet(name, {"sheet_name": sheet}).grid
                    names = [
                        "(no heading)" if column.name.startswith("Unnamed: ") else column.name
                        for column in grid.columns
                        if not column.name.startswith("Unnamed: ") or any(column.texts)
                    ]
                    found[f"{name}#{sheet}".rstrip("#")] = _Columns(names, grid, span)
    return dict(sorted(found.items()))


def _is_a_label(heading: str, tables: Iterable[_Columns]) -> bool:
    """The headings of a matrix are labels of rows elsewhere. They are data, and may change."""
    return any(
        heading
        in grid.cached(
            "labels",
            lambda: {t for c in grid.columns if not c.numeric for t in c.texts},  # noqa: B023
        )
        for grid in (table.grid for table in tables)
        if grid
    )


def _short(heading: str) -> str:
    return digest_of(heading)[:4]


def file_records(pair: Pair) -> dict[str, Record]:
    tables, found = _tables(pair), {}
    for name, table in tables.items():
        labels = [heading for heading in table.names if _is_a_label(heading, tables.values())]
        others = (heading.replace("|", "/") for heading in table.names if heading not in labels)
        record = Record("file", name, note=fold(_BETWEEN_COLUMNS.join(others)))
        found[name] = record.with_fields(labels=",".join(map(_short, labels)))
    return found


def _fields(content: Any, depth: int = 0) -> Iterator[str]:
    """The keys of a JSON file's records. Other keys may be labels, which are values."""
    if isinstance(content, list):
        yield from (key for record in content if isinstance(record, dict) for key in record)
    elif isinstance(content, dict) and depth < 2:
        yield from (key for part in content.values() for key in _fields(part, depth + 1))


def file_changes(pair: Pair, seal: PairSeal) -> Iterator[Change]:
    tables = _tables(pair) if seal.by_subject["file"] else {}
    for old in seal.by_subject["file"]:
        if old.key not in tables:
            continue
        span, labels = tables[old.key].mention, old.listed("labels")
        was = {bare(heading): heading for heading in old.note.split(_BETWEEN_COLUMNS) if heading}
        now = {bare(heading.replace("|", "/")): heading for heading in tables[old.key].names}
        gained = [
            heading
            for name, heading in now.items()
            if not (
                name in was
                or _short(heading) in labels
                or (labels and _is_a_label(heading, tables.values()))
            )
        ]
        lost = [heading for name, heading in was.items() if name not in now]
        if told := [f"gained {few(gained)}"] * bool(gained) + [f"lost {few(lost)}"] * bool(lost):
            yield Change(
                "changed-columns",
                f"{old.key.replace('#', ', sheet ')} has {' and '.join(told)} since the script"
                " was checked. Sync, or accept the change.",
                sentences=sentences_at(pair.problem, span) if span else (),
                problem_span=span,
                old=(old,),
                new=(file_records(pair)[old.key],),
            )
