"""What-if: changes parameters and data files in the syntax tree, and leaves every line in place."""

import ast
import copy
import os
from numbers import Real
from typing import Any

HOOK = "__optmd_override__"


class BadOverride(BaseException):
    """Not an Exception, so that the script's own handlers let it pass."""


def rewrite(tree: ast.Module, names: set[str], files: dict[str, str]) -> None:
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
        raise BadOverride(f"The script does not name {name}, so no file can stand in for it.")
    for name in names:
        if name in entries:
            values, position = entries[name]
            values[position] = _hooked(name, values[position])
        elif name in assignments and (value := assignments[name].value):
            assignments[name].value = _hooked(name, value)
        else:
            raise BadOverride(f"The script gives {name} no value of its own that could be set.")
    ast.fix_missing_locations(tree)


def _hooked(name: str, value: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name(HOOK, ast.Load()), [ast.Constant(name), value], [])
    return ast.copy_location(call, value)


def override(changes: list[dict[str, Any]], name: str, value: Any) -> Any:
    for change in changes:
        if change["name"] == name:
            value = _changed(value, change["keys"], change["value"], name)
    return value


def _changed(old: Any, keys: list[str], new: Any, label: str) -> Any:
    if isinstance(new, dict) and not keys:
        for key, value in new.items():
            old = _changed(old, [key], value, label)
        return old
    if not keys:
        return _like(old, new, label)
    if not hasattr(old, "keys") and not isinstance(old, list):
        raise BadOverride(f"{label} is a single value: set it with no key.")
    known = {
        _spelt(key if isinstance(key, tuple) else (key,)): key
        for key in (range(len(old)) if isinstance(old, list) else old.keys())
    }
    for length in range(len(keys), 0, -1):
        if (spelt := _spelt(keys[:length])) in known:
            key, changed = known[spelt], copy.copy(old)
            if hasattr(changed, "astype") and isinstance(new, float) and not keys[length:]:
                changed = changed.astype(float)
            changed[key] = _changed(old[key], keys[length:], new, f"{label}[{key}]")
            return changed
    some = ", ".join(map(str, [*known.values()][:8]))
    raise BadOverride(f"{label} has no key {','.join(keys)}. Its keys include {some}.")


def _spelt(parts: Any) -> str:
    return ",".join(str(part).strip().casefold() for part in parts).replace(", ", ",")


def _like(old: Any, new: Any, label: str) -> Any:
    if hasattr(old, "keys"):
        example = next(iter(old.keys()), "KEY")
        key = ",".join(map(str, example)) if isinstance(example, tuple) else example
        raise BadOverride(f"{label} has a value for each key. Name one: {label}[{key}]={new}.")
    if isinstance(old, str):
        return str(new)
    if isinstance(old, Real) != isinstance(new, Real) or isinstance(new, str):
        wanted = "a number" if isinstance(old, Real) else "a list, such as [1, 2]"
        raise BadOverride(f"{label} takes {wanted}, not {new!r}.")
    if isinstance(new, list):
        return [tuple(item) if isinstance(item, list) else item for item in new]
    return new
