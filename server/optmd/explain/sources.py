"""English for data that is read from a file."""

from optmd.algebra import tree
from optmd.algebra.functions import LOADERS
from optmd.algebra.symbols import Symbols, definition_of
from optmd.algebra.terms import unwrapped
from optmd.algebra.tree import Call, Const, Expr, Member
from optmd.explain.notation import plain
from optmd.language.lists import listing


def source_of(expr: Expr, symbols: Symbols) -> str | None:
    """Where data is read from, as in "column “rent” of sites.csv", if that can be put simply."""
    match unwrapped(expr):
        case tree.Name() as name if value := definition_of(name, symbols):
            return source_of(value, symbols)
        case Call(function, (path, *rest), keywords) if function in LOADERS:
            return _file(path, dict(keywords) | ({"sheet_name": rest[0]} if rest else {}))
        case Member(inner, "to_dict", (), ()):
            return source_of(inner, symbols)
        case Member(inner, "index" | "columns" as axis, None) if table := source_of(inner, symbols):
            return f"the {'row' if axis == 'index' else 'column'} labels of {table}"
        case Member(inner, "unique", ()) if column := source_of(inner, symbols):
            return f"the distinct values in {column}"
        case Member(inner, "set_index", (key,)) if table := source_of(inner, symbols):
            return f"{table} (by {_texts(key)})"
        case Call("dict", (Call("zip", (Member(table, "index", None), values)),)) if (
            table in tree.walk(values)
        ):
            return source_of(values, symbols)
        case tree.Index(inner, (Const(str() as name),)) if table := source_of(inner, symbols):
            return f"{'entry' if '.json' in table else 'column'} “{plain(name)}” of {table}"
        case Call("dict", (Call("zip", (keys, values)),)):
            ends = source_of(values, symbols), source_of(keys, symbols)
            return "{}, for {}".format(*ends) if all(ends) else None
        case Call("zip", parts):
            columns = [column for part in parts if (column := source_of(part, symbols))]
            return " with ".join(columns) if len(columns) == len(parts) else None
    return None


def _file(path: Expr, options: dict[str, Expr]) -> str:
    names = [part.value for part in tree.walk(path) if isinstance(part, Const)]
    words = plain(next((str(name) for name in names[::-1] if "." in str(name)), "a data file"))
    if "sheet_name" in options:
        words = f"sheet {_texts(options['sheet_name'])} of {words}"
    return f"{words} (by {_texts(options['index_col'])})" if "index_col" in options else words


def _texts(expr: Expr) -> str:
    return listing([f"“{plain(str(p.value))}”" for p in tree.walk(expr) if isinstance(p, Const)])
