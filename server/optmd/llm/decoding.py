"""Greedy decoding under a grammar, several tokens at a step.

A step costs little more for eight tokens than for one, since it is bound by reading the
weights. So each step also carries what the grammar forces, and a guess at what follows.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from llguidance import LLMatcher, LLTokenizer

from optmd.llm.chat import Chat, shared_length
from optmd.llm.interface import Hesitation, LlmError, Reply, Request, TooLong
from optmd.llm.network import CONTEXT_TOKENS, Network, ProgressHook, progress_bar
from optmd.llm.replies import answer_in

_STEP_TOKENS = 8
_READ_TOKENS = 64  # At a step, while reading the prompt: a cancel waits for one step.
_REPLY_TOKENS = 2000
_FAIR_CHANCE = 0.03
# Roughly how often a guess is right, by how many tokens before it match.
_RIGHT_AFTER_MATCH = (0, 0.35, 0.55, 0.65, 0.75, 0.85)
_LONGEST_MATCH = len(_RIGHT_AFTER_MATCH) - 1
_WORTH_A_PLACE = 0.09
_ANY_TEXT = r"start: /(?s:.+)/"
# Free white space would let a small LLM pad its reply for ever.
_JSON_STYLE: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Decoder:
    """Writes replies with a network, and reuses its state for a shared start of the prompt."""

    def __init__(self, network: Network, chat: Chat) -> None:
        self._network = network
        self._chat = chat
        self._tokenizer = LLTokenizer(chat.definition, network.vocabulary_size, chat.end)
        self._read: list[int] = []  # The tokens that the network has read.

    def answer(self, request: Request, checkpoint: ProgressHook) -> Reply:
        prompt = self._chat.prompt(request.messages)
        room = CONTEXT_TOKENS - len(prompt) - _STEP_TOKENS
        if room <= 0:
            raise TooLong(
                f"The request has {len(prompt):,} tokens, and the local LLM holds "
                f"{CONTEXT_TOKENS:,}. Split the problem, or choose `--llm openai:NAME`."
            )
        matcher = self._matcher(request)
        if request.preamble:
            self._open(self._chat.opening(request.messages[: request.preamble]), checkpoint)
        unread = len(prompt) - shared_length(self._read, prompt)
        limit = min(room, request.max_tokens or _REPLY_TOKENS)
        reply, hesitations = self._write(prompt, matcher, limit, checkpoint)
        text = self._tokenizer.decode_str(reply)
        if not (request.grammar or request.schema):
            return Reply(answer_in(text, wants_json=False), unread, len(reply))
        return Reply(text, unread, len(reply), hesitations=tuple(hesitations))

    def _matcher(self, request: Request) -> LLMatcher:
        if request.schema and not request.grammar:
            grammar = LLMatcher.grammar_from_json_schema(request.schema, _JSON_STYLE)
        else:
            grammar = LLMatcher.grammar_from_lark(request.grammar or _ANY_TEXT)
        return LLMatcher(self._tokenizer, grammar, log_level=0)

    def _open(self, preamble: list[int], checkpoint: ProgressHook) -> None:
        """Loads the network's state after the preamble, or computes and stores it."""
        if self._read[: len(preamble)] == preamble:
            return
        if self._network.recall(preamble):
            self._read = list(preamble)
        else:
            self._run(preamble, 1, checkpoint, "Reading the instructions (once)")
            self._network.remember(preamble)

    def _write(
        self, prompt: list[int], matcher: LLMatcher, limit: int, checkpoint: ProgressHook
    ) -> tuple[list[int], list[Hesitation]]:
        guesser = _Guesser(self._chat.end)
        reply: list[int] = []
        hesitations: list[Hesitation] = []
        while True:
            forced = matcher.compute_ff_tokens()
            matcher.consume_tokens(forced)
            reply += forced
            if matcher.is_error():
                reason = matcher.get_error().partition("\n")[0]
                raise LlmError(
                    f"The local LLM cannot follow the reply's grammar ({reason}). "
                    "Shorten the problem, or choose `--llm openai:NAME`."
                )
            if len(reply) > limit:
                raise TooLong(
                    f"The local LLM was still writing after {limit:,} tokens. Split the problem, "
                    "or choose `--llm openai:NAME`."
                )
            if matcher.is_stopped():
                return reply, hesitations
            guess = guesser.guess(prompt + reply, matcher, _STEP_TOKENS - 1)
            rows = self._run(prompt + reply + guess, len(guess) + 1, checkpoint)
            for logits, guessed in zip(rows, [*guess, None], strict=True):
                token, rival, chance = _choose(logits, matcher)
                if chance >= _FAIR_CHANCE:
                    offset = len(self._tokenizer.decode_str(reply))
                    text = "" if rival == self._chat.end else self._tokenizer.decode_str([rival])
                    hesitations.append(Hesitation(offset, text, round(chance, 3)))
                if token == self._chat.end and not matcher.is_error():
                    return reply, hesitations
                matcher.consume_token(token)
                reply.append(token)
                if token != guessed or matcher.is_stopped():
                    break

    def _run(self, tokens: list[int], last: int, checkpoint: ProgressHook, doing: str = "") -> Any:
        """Logits after each of the `last` tokens. Reads only what differs from the last time."""
        del self._read[shared_length(self._read, tokens[:-last]) :]
        while True:
            start = len(self._read)
            checkpoint(doing and progress_bar(doing, start, len(tokens)))
            final = len(tokens) - start <= _READ_TOKENS + last
            chunk = tokens[start:] if final else tokens[start : start + _READ_TOKENS]
            logits = self._network.run(chunk, start, last if final else 1)
            self._read += chunk
            if final:
                return logits


def _choose(logits: Any, matcher: LLMatcher) -> tuple[int, int, float]:
    """The likeliest token that the grammar allows, the next likeliest, and the latter's chance."""
    allowed = np.flatnonzero(np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: len(logits)])
    weights = np.exp(logits[allowed] - logits[allowed].max())
    total = weights.sum()
    best = weights.argmax()
    weights[best] = 0
    rival = weights.argmax()
    return int(allowed[best]), int(allowed[rival]), float(weights[rival] / total)


class _Guesser:
    """Guesses that the text goes on as it did the last time it ended this way."""

    def __init__(self, end: int) -> None:
        self._end = end
        self._followers: dict[tuple[int, ...], list[int]] = defaultdict(list)
        self._indexed = 0

    def guess(self, tokens: list[int], matcher: LLMatcher, count: int) -> list[int]:
        for position in range(self._indexed, len(tokens)):
            for start in range(max(0, position - _LONGEST_MATCH), position):
                self._followers[tuple(tokens[start:position])].append(tokens[position])
        self._indexed = len(tokens)
        trial = matcher.deep_copy()
        guess: list[int] = []
        chance = 1.0
        while len(guess) < count and not trial.is_stopped():
            step = trial.compute_ff_tokens()
            if not step:
                seen = self._candidates(tokens[-_LONGEST_MATCH:] + guess)
                allowed = ((t, n) for t, n in seen if t != self._end and trial.validate_tokens([t]))
                token, length = next(allowed, (self._end, 0))
                chance *= _RIGHT_AFTER_MATCH[length]
                if chance < _WORTH_A_PLACE:
                    break
                step = [token]
            trial.consume_tokens(step)
            guess += step
        return guess[:count]

    def _candidates(self, tokens: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Tokens that have followed, each with the length of the match; the best first."""
        for length in range(_LONGEST_MATCH, 0, -1):
            for token in reversed(self._followers.get(tuple(tokens[-length:]), [])[-6:]):
                yield token, length
