"""Helpers that many tests share."""

import json
import textwrap

from optmd.link.join import join
from optmd.llm.interface import Reply
from optmd.problem.read import read_problem
from optmd.script.read import read_script

PREAMBLE = "import gurobipy as gp\nfrom gurobipy import GRB\n\nm = gp.Model()\n"


def script_of(code):
    return read_script(PREAMBLE + textwrap.dedent(code))


def pair_of(problem_text, script_text):
    return join(read_problem(problem_text), read_script(script_text))


class ScriptedLlm:
    """Gives the replies in order. One may be a function of the prompt, or an error to raise."""

    name = "scripted"
    small = False

    def __init__(self, *replies):
        self.replies = list(replies)
        self.prompts = []

    async def complete(self, request):
        prompt = "\n".join(message.content for message in request.messages)
        self.prompts.append(prompt)
        assert self.replies, f"No reply is left for:\n{prompt}"
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        reply = reply(prompt) if callable(reply) else reply
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return Reply(text, len(prompt) // 4, len(text) // 4)
