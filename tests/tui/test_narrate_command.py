import threading
from contextlib import closing
from pathlib import Path

import pytest
from chat_server import PAIRS_IN_A_REPLY, ChatServer
from jobs_support import stop_all, until

KEY = "sk-synthetic-0123456789"


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with closing(ChatServer()) as running:
        yield running
    stop_all(tmp_path)


@pytest.fixture
def narrate(shell, server):
    fixed = ("--model", "mock", "--base-url", server.url, "--out", "told", "--json")
    return lambda *more: shell("narrate", *fixed, "--texts", 2, "--pairs", 55, *more)


def test_it_stops_within_the_budget_and_goes_on_without_paying_twice(shell, server, narrate):
    server.answer = lambda request: "<think>" + "hm " * 99 if len(server.requests) < 3 else None
    assert "--reply-tokens" in narrate("--reply-tokens", 32).err

    first = narrate("--budget", 1200, "--reply-tokens", 100).json
    assert 700 < first["tokens"] == sum(server.billed) <= 1200
    assert all(text["short"] for text in first["texts"]) and "--budget" in first["note"]

    second = narrate().json
    assert second["tokens"] == sum(server.billed)
    assert [(text["requests"], text["ending"]) for text in second["texts"]] == [(6, "complete")] * 2
    narrate()
    assert len(server.requests) == 2 + 12
    found = [sample["pairs"] for sample in shell("overlap", "told", "--json").json["samples"]]
    assert found == [text["pairs"] for text in second["texts"]] == [6 * PAIRS_IN_A_REPLY] * 2


def test_a_reply_under_way_is_kept_on_stopping_and_the_key_is_written_nowhere(
    shell, server, narrate
):
    release = threading.Event()
    server.answer = lambda request: release.wait(60) and f"The key is {KEY}, I think."
    assert narrate("--background").json["state"] in ("queued", "running")
    until(lambda: len(server.requests) == 2)
    threading.Timer(0.5, release.set).start()
    (job,) = shell("jobs", "stop", "told", "--json").json["jobs"]
    assert (job["state"], job["result"]["tokens"]) == ("stopped", sum(server.billed))

    server.answer = lambda request: (400, f"Unknown header Bearer {KEY}")
    refused = narrate()
    assert refused.status == 1 and "Unknown header Bearer [key]" in refused.err
    written = [path.read_text() for path in Path().rglob("*") if path.is_file()]
    assert any("The key is [key]" in text for text in written)
    assert not any(KEY in text for text in written)


def test_a_folder_takes_another_model_until_a_reply_is_paid_for(shell, server, narrate):
    server.answer = lambda request: None if request["model"] == "mock" else (404, "No such model")
    misspelt = ("narrate", "--model", "mokc", "--base-url", server.url, "--out", "told")
    assert "No such model" in shell(*misspelt).err
    assert narrate("--max-requests", 1).json["state"] == "done"
    assert "differs in model" in shell(*misspelt).err
    assert "not the key" in narrate("--key-variable", "ABCDEF0123").err
