"""Times the language server over stdio, beside a bare pygls server and jedi-language-server.

python benchmarks/editor.py [--jedi PATH_OF_JEDI_LANGUAGE_SERVER] [--sizes 10 50 500 10+csv]
"""

import argparse
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from editor_pairs import write_pair

OPTMD = [sys.executable, "-m", "optmd", "lsp"]
BARE = [
    sys.executable,
    "-c",
    """
from lsprotocol import types
from pygls.lsp.server import LanguageServer
server = LanguageServer("bare", "1")
@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params):
    none = types.PublishDiagnosticsParams(params.text_document.uri, [])
    server.text_document_publish_diagnostics(none)
server.start_io()
""",
]
DIAGNOSTICS = "textDocument/publishDiagnostics"
STARTS, HOVERS, CSV_ROWS = 5, 60, 100_000
SECONDS_TO_REACT = 1.5  # From typing a fault to asking for its fix.


class Connection:
    """A client that adds as little time of its own as it can."""

    def __init__(self, command, root, **variables):
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | variables
        )
        self.count, self.texts = 0, {}
        able = {
            "hover": {"contentFormat": ["markdown"]},
            "codeAction": {"resolveSupport": {"properties": ["edit"]}},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        }
        self.ask("initialize", rootUri=root.as_uri(), capabilities={"textDocument": able})
        self.send("initialized")

    def send(self, method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params} | (
            {"id": id} if id else {}
        )
        body = json.dumps(message).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self, wanted):
        while True:
            headers = b"".join(iter(self.process.stdout.readline, b"\r\n"))
            message = json.loads(self.process.stdout.read(int(re.search(rb"\d+", headers)[0])))
            if wanted(message):
                return message

    def ask(self, method, **params):
        self.count += 1
        self.send(method, self.count, **params)
        return self.receive(lambda message: message.get("id") == self.count)["result"]

    def open(self, path):
        self.texts[path] = text = path.read_text()
        item = {"uri": path.as_uri(), "languageId": "", "version": 0, "text": text}
        self.send("textDocument/didOpen", textDocument=item)
        return self.receive(lambda message: message.get("method") == DIAGNOSTICS)

    def change(self, path, text):
        self.count += 1
        item = {"uri": path.as_uri(), "version": self.count}
        self.send("textDocument/didChange", textDocument=item, contentChanges=[{"text": text}])
        return self.count

    def hover(self, path, position):
        return self.ask(
            "textDocument/hover", textDocument={"uri": path.as_uri()}, position=position
        )

    def age(self):
        return 1000 * (time.perf_counter() - self.started)

    def memory(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024

    def end(self):
        self.process.kill()
        self.process.wait()


def milliseconds(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - started)


def start_up(command, path):
    server = Connection(command, path.parent)
    server.open(path)
    taken = server.age()
    server.end()
    return taken


def hovers(server, script):
    """On the limit's name in one constraint after another."""
    lines = script.read_text().split("\n")
    places = [
        {"line": n, "character": line.index("_stock")}
        for n, line in enumerate(lines)
        if "addConstr" in line
    ]
    assert server.hover(script, places[0])
    return [milliseconds(server.hover, script, place) for place in islice(cycle(places), HOVERS)]


def keystrokes(server, path, before, typed):
    """Each key, until a hover is answered from the new text, which skips the debounce."""
    text = server.texts[path]
    at = text.index(before, len(text) // 2)

    def press(count):
        server.change(path, text[:at] + typed[:count] + text[at:])
        server.hover(path, {"line": 0, "character": 0})

    times = [milliseconds(press, count + 1) for count in range(len(typed))]
    press(0)
    return times


def until_diagnostics(server, path, count):
    version = server.change(path, server.texts[path] + "\n" * count)
    server.receive(lambda message: message.get("params", {}).get("version") == version)


def requests(server, script):
    """Every other request: after a solve, and then on a reversed constraint."""

    def row(method, **params):
        first, *later = (milliseconds(partial(server.ask, method, **params)) for _ in range(6))
        name = method.removeprefix("textDocument/")
        return f"`{name}` (the first time)", f"{median(later):.1f} ({first:.0f})"

    text, file = server.texts[script], {"textDocument": {"uri": script.as_uri()}}
    at = text.index(" <= ", len(text) // 2)
    cursor = {"line": text.count("\n", 0, at), "character": 8}
    whole = {"start": {"line": 0, "character": 0}, "end": {"line": len(text), "character": 0}}
    server.ask("workspace/executeCommand", command="optmd.solve", arguments=[script.as_uri()])
    for name in ("definition", "references", "completion"):
        context = {"context": {"includeDeclaration": True}} if name == "references" else {}
        yield row(f"textDocument/{name}", **file, position=cursor, **context)
    yield row("textDocument/documentSymbol", **file)
    yield row("textDocument/codeLens", **file)
    yield row("textDocument/inlayHint", **file, range=whole)
    yield row("optmd/report", uri=script.as_uri())

    server.change(script, f"{text[:at]} >= {text[at + 4 :]}")
    time.sleep(SECONDS_TO_REACT)
    selection = file | {"range": {"start": cursor, "end": cursor}, "context": {"diagnostics": []}}
    yield row("textDocument/codeAction", **selection)
    yield row("codeAction/resolve", **server.ask("textDocument/codeAction", **selection)[0])


def spread(times):
    return f"{median(times):.1f} ({sorted(times)[int(0.95 * len(times))]:.1f})"


def measure(folder, size, jedi):
    anchors, _, csv = size.partition("+")
    problem, script = write_pair(folder, int(anchors), CSV_ROWS if csv else 0)
    starts = [(start_up(OPTMD, problem), start_up(BARE, problem)) for _ in range(STARTS)]
    ours, bare = map(median, zip(*starts, strict=True))
    yield "First diagnostics", f"{ours:.0f}"
    yield "The same, bare pygls", f"{bare:.0f} ({ours / bare:.2f}x)"

    # An LLM that takes the call and never answers.
    with socket.create_server(("127.0.0.1", 0)) as llm:
        server = Connection(
            OPTMD,
            folder,
            OPTMD_LLM="openai:silent",
            OPENAI_BASE_URL=f"http://127.0.0.1:{llm.getsockname()[1]}/v1",
            OPENAI_API_KEY="none",
            XDG_CACHE_HOME=str(folder),
        )
        # The pair is right, so its only note is that a large file is still being read.
        if server.open(problem)["params"]["diagnostics"]:
            yield "Hover while the data is read", spread(hovers(server, script))
            server.receive(lambda message: message["params"].get("diagnostics") == [])
        yield "Until every rule has run", f"{server.age():.0f}"
        server.open(script)
        own = hovers(server, script)
        yield "Hover", spread(own)
        if jedi:
            rival = Connection([jedi], folder)
            rival.open(script)
            theirs = hovers(rival, script)
            rival.end()
            yield (
                "Hover, jedi-language-server",
                f"{median(theirs):.1f} ({median(theirs) / median(own):.0f}x)",
            )
        yield (
            "Keystroke in the text",
            spread(keystrokes(server, problem, " a week", " in all of our workshops")),
        )
        yield (
            "Keystroke in the code",
            spread(keystrokes(server, script, " <= ", ' + 12 * make["desk"] - 1')),
        )
        waits = [milliseconds(until_diagnostics, server, problem, n + 1) for n in range(5)]
        yield "Keystroke to diagnostics", f"{median(waits):.0f}"

        arguments = [script.as_uri(), "earnings"]
        server.send(
            "workspace/executeCommand", "job", command="optmd.regenerate", arguments=arguments
        )
        yield "Hover while an LLM job starts", spread(hovers(server, script))
        with llm.accept()[0]:
            yield "Hover while the LLM is silent", spread(hovers(server, script))
            times = keystrokes(server, problem, " a week", " at each of the two sites")
            yield "Keystroke while the LLM is silent", spread(times)
            yield "Peak memory so far, MB", f"{server.memory():.0f}"
            server.ask("workspace/executeCommand", command="optmd.cancel")
        yield from requests(server, script)
        server.end()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jedi")
    parser.add_argument("--sizes", nargs="+", default=["10", "50", "500", "10+csv", "50+csv"])
    arguments = parser.parse_args()
    columns = []
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(dict(measure(Path(folder), size, arguments.jedi)))
    print(f"| Milliseconds: median (95th percentile) | {' | '.join(arguments.sizes)} |")
    print("|---" * (len(columns) + 1) + "|")
    for row in max(columns, key=len):
        print(f"| {row} | {' | '.join(column.get(row, '') for column in columns)} |")


if __name__ == "__main__":
    main()
