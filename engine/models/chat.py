"""A chat model behind any OpenAI-compatible endpoint, and the ways in which servers refuse."""

import os
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from wugbench.engine.errors import WugbenchError

FEWEST_REPLY_TOKENS = 32
TRIES = 10
_TIMEOUT_SECONDS = 1800

_CONTEXT_FULL = re.compile(
    r"context[ _](?:length|size|window)|maximum (?:context|model length)|too many tokens"
    r"|(?:prompt|input|request) (?:is )?too (?:long|large)|`inputs` tokens"
)
_NO_SYSTEM = re.compile(
    r"system\W+(?:role|message|prompt|instruction)|(?:role|support).{0,60}\bsystem"
    r"|developer instruction|roles must alternate"
)

Message = dict[str, str]


@dataclass(frozen=True)
class Reply:
    """The tokens are the server's count where it gives one. `sent` says how it was asked."""

    text: str
    cut_off: bool
    prompt_tokens: int
    reply_tokens: int
    model: str
    sent: dict[str, Any]


@dataclass(frozen=True)
class _Habits:
    """What this server has been found to take. `memory` is in characters of past turns."""

    reply_tokens: int
    memory: int | None = None
    system_role: bool = True
    seeded: bool = True
    limit_name: str = "max_tokens"


def check_url(base_url: str) -> None:
    try:
        parts = urlsplit(base_url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise WugbenchError("--base-url must be a URL such as http://127.0.0.1:8000/v1.")
    if "@" in parts.netloc or parts.query:
        raise WugbenchError("--base-url is saved, so it may hold no key. Set OPENAI_API_KEY.")


def estimate_tokens(text: str) -> int:
    """More than any usual tokeniser needs for prose, with a message's framing."""
    return len(text.encode(errors="replace")) // 3 + 8


class Endpoint:
    """`sleep` waits between tries, and may raise to give up. Threads may share an endpoint."""

    def __init__(
        self,
        base_url: str,
        model: str,
        *,
        key_variable: str,
        temperature: float,
        reply_tokens: int,
        sleep: Callable[[float], None],
        log: Callable[[str], None],
    ) -> None:
        import openai

        self._key_variable = key_variable
        self._key = os.environ.get(key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise WugbenchError(f"{key_variable} holds characters that no key has.")
        # The client's own retries would repeat a request that timed out, and was paid for.
        self._client = openai.OpenAI(
            base_url=base_url, api_key=self._key or "none", max_retries=0, timeout=_TIMEOUT_SECONDS
        )
        self._url, self._model, self._temperature = base_url, model, temperature
        self._sleep, self._log = sleep, log
        self._habits = _Habits(reply_tokens)
        self._reached = False

    def ask(
        self, system: str, turns: Sequence[tuple[str, str]], request: str, seed: int, most: int
    ) -> Reply:
        """The reply, of at most `most` tokens, to `request` after these (request, reply) turns."""
        import openai

        tries = 0
        while True:
            habits = self._habits
            messages = _messages(system, turns, request, habits)
            limit = min(most, habits.reply_tokens)
            try:
                return self._send(messages, seed, limit, habits)
            except openai.APITimeoutError:
                raise WugbenchError(f"{self._url} did not answer in time. Resume later.") from None
            except openai.APIConnectionError:
                reason, pause = "cannot be reached", None
                final = not self._reached and tries > 0
            except openai.APIStatusError as error:
                self._reached = True
                code, text = error.status_code, self._hidden(error.message)
                if code in (401, 403):  # the server's own words may quote part of the key
                    raise WugbenchError(
                        f"{self._url} refused access ({code}). Check {self._key_variable}."
                    ) from None
                if code != 404 and self._adapt(habits, text.lower(), messages, limit):
                    continue
                reason, pause = f"answered: {' '.join(text.split())[:300]}", _pause(error.response)
                final = "insufficient_quota" in text or not (code in (408, 409, 429) or code >= 500)
            tries += 1
            if final or tries == TRIES:
                raise WugbenchError(f"{self._url} {reason}.")
            pause = min(2 ** (tries - 1), 60) * random.uniform(0.5, 1) if pause is None else pause
            self._log(f"The server {reason}. Trying again in {pause:.0f} s.")
            self._sleep(pause)

    def _send(self, messages: list[Message], seed: int, limit: int, habits: _Habits) -> Reply:
        sent: dict[str, Any] = {"temperature": self._temperature, habits.limit_name: limit}
        sent |= {"seed": seed} if habits.seeded else {}
        request: dict[str, Any] = {"model": self._model, "messages": messages, **sent}
        try:
            completion = self._client.chat.completions.create(**request)
            choice, usage = completion.choices[0], completion.usage
            text = self._hidden(choice.message.content or "")
        except (AttributeError, IndexError, TypeError, ValueError):
            raise WugbenchError(
                f"{self._url} did not answer as a chat API does. Most such URLs end in /v1."
            ) from None
        self._reached = True
        asked = sum(estimate_tokens(message["content"]) for message in messages)
        counted = getattr(usage, "completion_tokens", None)
        cut_off = choice.finish_reason == "length"
        if cut_off and counted and counted < limit:  # the window filled while it wrote
            self._adapt(habits, "context size", messages, limit)
        return Reply(
            text,
            cut_off,
            getattr(usage, "prompt_tokens", None) or asked,
            counted or min(limit, estimate_tokens(text)),
            self._hidden(str(completion.model)),
            sent | {"system_role": habits.system_role, "remembered": _remembered(messages)},
        )

    def _adapt(self, habits: _Habits, refusal: str, messages: list[Message], limit: int) -> bool:
        """Change how we ask to suit a refusal. False if no change would help."""
        remembered = _remembered(messages)
        full = _CONTEXT_FULL.search(refusal)
        if full and remembered > 4 * limit:
            change, changed = "less of the conversation", replace(habits, memory=remembered // 2)
        elif not full and "max_completion_tokens" in refusal and habits.limit_name == "max_tokens":
            change = "max_completion_tokens"
            changed = replace(habits, limit_name=change)
        elif (full or habits.limit_name in refusal) and limit >= 2 * FEWEST_REPLY_TOKENS:
            change, changed = "a shorter reply limit", replace(habits, reply_tokens=limit // 2)
        elif habits.system_role and _NO_SYSTEM.search(refusal):
            change, changed = "no system message", replace(habits, system_role=False)
        elif habits.seeded and "seed" in refusal:
            change, changed = "no seed", replace(habits, seeded=False)
        else:
            return False
        if self._habits is habits:  # or another thread has already adapted
            self._habits = changed
            self._log(f"The server needs {change}.")
        return True

    def _hidden(self, text: str) -> str:
        # Local servers are given words such as "none" or "ollama", which prose may contain.
        return text.replace(self._key, "[key]") if len(self._key) > 7 else text


def _messages(
    system: str, turns: Sequence[tuple[str, str]], request: str, habits: _Habits
) -> list[Message]:
    """The conversation, or its opening request and as much of its end as is remembered."""
    room = float("inf") if habits.memory is None else habits.memory
    texts = [request]
    for asked, reply in reversed([turn for turn in turns if turn[1]]):
        if len(reply) > room:
            if len(texts) == 1 and room:
                texts[:0] = [asked, reply[-int(room) :]]
            break
        texts[:0] = [asked, reply]
        room -= len(reply)
    if turns:
        texts[0] = turns[0][0] if len(texts) > 1 else f"{turns[0][0]}\n\n{request}"
    if system and not habits.system_role:
        texts[0] = f"{system}\n\n{texts[0]}"
    first = [{"role": "system", "content": system}] if system and habits.system_role else []
    roles = ("user", "assistant")
    return first + [{"role": roles[i % 2], "content": text} for i, text in enumerate(texts)]


def _remembered(messages: list[Message]) -> int:
    return sum(len(message["content"]) for message in messages if message["role"] == "assistant")


def _pause(response: Any) -> float | None:
    """The wait that the server asked for, up to ten minutes."""
    asked = response.headers.get("retry-after", "")
    return min(float(asked), 600) if re.fullmatch(r"\d+(\.\d+)?", asked) else None
