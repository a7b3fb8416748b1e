"""What-if: changes parameters and data files in the syntax tree, and leaves every line in place."""

import ast
import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from optmd.solver.child.interface import BadRequest

HOOK = "__optmd_override__"


def rewrite(tree: ast.Module, names: set[str], files: Mapping[str, str]) -> None:
    """Swaps the data files, and passes the value of each named parameter through HOOK."""
    entries: dict[str, tuple[list[ast.expr], int]] = {}
    assignments: dict[str, ast.Assign | ast.AnnAssign] = {}
    swapped = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            name = os.path.basename(node.value)
            if name in files:
                node.value = files[name]
                swapped.add(name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            name = getattr(target, "id", "")
            assignments.setdefault(name, node)
            if name == "DATA" and isinstance(node.value, ast.Dict):
                for position, key in enumerate(node.value.keys):
                    entries[getattr(key, "value", "")] = node.value.values, position
    for name in files.keys() - swapped:
        raise BadRequest(f"The script does not name {name}, so no file can stand in for it.")
    for name in names:
        if name in entries:
            values, position = entries[name]
            values[position] = _hooked(name, values[position])
        elif name in assignments and (value := assignments[name].value):
            assignments[name].value = _hooked(name, value)
        else:
            raise BadRequest(f"The script gives {name} no value of its own that could be set.")
    ast.fix_missing_locations(tree)


def _hooked(name: str, value: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name(HOOK, ast.Load()), [ast.Constant(name), value], [])
    return ast.copy_location(call, value)


def override(changes: Iterable[tuple[str, Sequence[str], Any]], name: str, value: Any) -> Any:
    """The parameter's value with the changes made. The script calls this as HOOK."""
    for changed, keys, new in changes:
        if changed == name:
            value = _changed(value, keys, new, name)
    return value


def _changed(old: Any, keys: Sequence[str], new: Any, label: str) -> Any:
    """A copy of `old` that has `new` at the keys. `label` names `old` in errors."""
    if isinstance(new, dict) and not keys:
        for key, value in new.items():
            old = _changed(old, [key], value, label)
        return old
    if not keys:
        return _of_same_type(old, new, label)
    if not hasattr(old, "keys") and not isinstance(old, list):
        raise BadRequest(f"{label} is a single value: set it with no key.")
    known = {
        _key_text(key if isinstance(key, tuple) else (key,)): key
        for key in (range(len(old)) if isinstance(old, list) else old.keys())
    }
    for length in range(len(keys), 0, -1):
        if (text := _key_text(keys[:length])) in known:
            key, changed = known[text], copy.copy(old)
            if hasattr(changed, "astype") and isinstance(new, float) and not keys[length:]:
                changed = changed.astype(float)
            changed[key] = _changed(old[key], keys[length:], new, f"{label}[{key}]")
            return changed
    some = ", ".join(map(str, [*known.values()][:8]))
    raise BadRequest(f"{label} has no key {','.join(keys)}. Its keys include {some}.")


def _key_text(parts: Any) -> str:
    return ",".join(str(part).strip().casefold() for part in parts).replace(", ", ",")


def _of_same_type(old: Any, new: Any, label: str) -> Any:
    """The new value in the type of the old one, or an error if it cannot be."""
    if hasattr(old, "keys"):
        example = next(iter(old.keys()), "KEY")
        key = ",".join(map(str, example)) if isinstance(example, tuple) else example
        raise BadRequest(f"{label} has a value for each key. Name one: {label}[{key}]={new}.")
    if isinstance(old, str):
        return str(new)
    if isinstance(old, Real) != isinstance(new, Real) or isinstance(new, str):
        wanted = "a number" if isinstance(old, Real) else "a list, such as [1, 2]"
        raise BadRequest(f"{label} takes {wanted}, not {new!r}.")
    if isinstance(new, list):
        return [tuple(item) if isinstance(item, list) else item for item in new]
    return new
