"""The language server's process."""

import gc
import os
import sys
from typing import NoReturn


def serve() -> NoReturn:
    # The protocol gets private copies of both streams, which no library or child can disturb.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # A hover needs the interpreter's lock several times, and a busy job would keep it 5 ms each.
    sys.setswitchinterval(0.0005)
    # At the default, every other keystroke in a large script pays for a full collection.
    gc.set_threshold(100_000)

    from lsprotocol import types

    from optmd.lsp.background import Background
    from optmd.lsp.editor import Editor
    from optmd.lsp.features import register
    from optmd.lsp.lifecycle import OrderlyProtocol

    # Whole texts: pygls would apply incremental changes to lines that it splits wrongly.
    editor = Editor("optmd", "1", types.TextDocumentSyncKind.Full, protocol_cls=OrderlyProtocol)
    background = Background(editor)
    register(editor, background)
    gc.freeze()
    editor.start_io(incoming, outgoing)
    background.stop()
    # A thread that is still loading weights would keep the process alive.
    os._exit(0 if editor.is_shut_down else 1)
