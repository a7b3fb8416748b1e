import errno
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optmd.errors import OptmdError
from optmd.text import apply_edits
from optmd.workspace.files import read_text, write_text
from optmd.workspace.merge import edits_between, merged
from optmd.workspace.pairs import open_from_disk

BASE = "# opt: a\nx <= 1\n\n# opt: b\ny <= 2\n\n# opt: c\nz <= 3\n"
texts = st.lists(st.sampled_from(["a\n", "b\r\n", "\n", "# opt: c\n", "é\f", "d"])).map("".join)


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_edits_turn_one_text_into_the_other(before, after):
    assert apply_edits(before, edits_between(before, after)) == after


@settings(derandomize=True, deadline=None, max_examples=300)
@given(texts, texts, st.integers(0, 40))
def test_what_the_user_typed_survives_any_merge(base, ours, offset):
    theirs = f"{base[:offset]}TYPED{base[offset:]}"
    assert "TYPED" in merged(base, ours, theirs)


def test_a_block_that_the_user_touched_stays_theirs_whole():
    ours = BASE.replace("opt: a", "opt: a checked").replace("z <= 3", "z >= 3")
    theirs = BASE.replace("x <= 1", "x <= 5")
    assert merged(BASE, ours, theirs) == theirs.replace("z <= 3", "z >= 3")


def test_a_write_keeps_the_mark_mode_link_and_changes_made_meanwhile(tmp_path):
    real, link = tmp_path / "real.py", tmp_path / "link.py"
    real.write_text(BASE.replace("y <= 2", "y <= 7"), encoding="utf-8-sig")
    real.chmod(0o750)
    link.symlink_to(real)
    write_text(link, BASE, BASE.replace("z", "w"))
    assert real.read_bytes() == BASE.replace("2", "7").replace("z", "w").encode("utf-8-sig")
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o750


def test_a_file_created_meanwhile_is_not_overwritten(tmp_path):
    (tmp_path / "a.py").write_text("mine")
    with pytest.raises(OptmdError, match="created while"):
        write_text(tmp_path / "a.py", None, BASE)
    assert read_text(tmp_path / "a.py") == "mine"


def test_a_full_disk_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    folder = tmp_path / "work"
    folder.mkdir()
    (folder / "a.py").write_text(BASE)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OptmdError, match="No space"):
        write_text(folder / "a.py", BASE, "new")
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("a.py", BASE)]


@pytest.mark.parametrize("script", ["../out.py", "/etc/out.py", "notes.txt"])
def test_a_script_path_must_be_python_inside_the_workspace(tmp_path, script):
    (tmp_path / "a.opt.md").write_text(f"---\nscript: {script}\n---\nMinimise cost.\n")
    with pytest.raises(OptmdError, match="must"):
        open_from_disk(tmp_path / "a.opt.md")


def test_a_renamed_problem_keeps_its_script(tmp_path):
    (tmp_path / "new.opt.md").write_text("Minimise cost.\n")
    script = tmp_path / "old_model.py"
    script.write_text(
        "# optmd: format=1 problem=old.opt.md\n\n# opt: a\n# > Minimise cost.\na = 1\n"
    )
    assert open_from_disk(tmp_path / "new.opt.md").script_path == script
    assert open_from_disk(script).problem_path == tmp_path / "new.opt.md"
