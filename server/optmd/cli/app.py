"""The `optmd` command."""

import gc
import re
import signal
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import typer


def main() -> None:
    # The editor waits for the server, which needs none of the command line's imports. Nor does it
    # need the client's process id: its input closes when the client ends.
    if re.fullmatch(r"lsp( --stdio| --clientProcessId[= ]\d+)*", " ".join(sys.argv[1:])):
        lsp()
        return
    from optmd.api import OptmdError
    from optmd.cli.output import print_error

    # At Python's usual pace, collecting garbage takes a quarter of the time to read a big table.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        # Redirected on Windows, a stream has a code page that lacks ≤ and most alphabets.
        encoding = None if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="replace")  # type: ignore[union-attr]
    for name in ("SIGTERM", "SIGHUP"):
        # Left to its default, the signal would skip the code that removes temporary files.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, frame: sys.exit(128 + number))
    try:
        commands()()
    except OptmdError as error:
        print_error(error)
        sys.exit(2)
    finally:
        gc.freeze()  # Or Python would search every tree and table for garbage on its way out.


def lsp() -> None:
    """Run the language server on stdio."""
    from optmd.lsp.server import serve

    serve()


def commands() -> "typer.Typer":
    import typer

    from optmd.cli import change, check, doctor, explain, solve

    app = typer.Typer(
        help="Keep a Gurobi script true to the Markdown problem beside it.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )

    def version(asked: bool) -> None:
        if asked:
            from importlib import metadata

            typer.echo(f"optmd {metadata.version('optmd')}")
            raise typer.Exit

    @app.callback()
    def options(
        _: bool = typer.Option(False, "--version", callback=version, help="Show the version."),
    ) -> None:
        pass

    for command in (
        change.sync,
        check.check,
        change.fix,
        change.verify,
        change.accept,
        change.remove,
        explain.explain,
        solve.solve,
        change.link,
        doctor.doctor,
        lsp,
    ):
        app.command()(command)
    return app
