"""Calls the command line."""

import json
import subprocess
import sys
import time

from support.tasks import read_jsonl
from typer.testing import CliRunner

from bootstrap.cli.app import app


def invoke(*arguments, status=0, input=None):
    """Run a command and check its exit status. The result has `stdout`, `stderr` and `output` (both)."""
    words = [str(argument) for argument in arguments]
    result = CliRunner().invoke(app, words, input=input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def refusal(*arguments):
    """Run a command that must be refused as bad input, and return its one message."""
    message = invoke(*arguments, status=2).stderr
    assert message.startswith("Error: ") and message.count("Error: ") == 1, message
    assert "Traceback" not in message
    return message


def listed(*arguments):
    """What `bootstrap runs` says."""
    return json.loads(invoke("runs", *arguments, "--json").stdout)


def exported(task, *options):
    """The rows that `bootstrap export` writes for a task folder."""
    invoke("export", task, "--out", task / "exported.jsonl", *options)
    return read_jsonl(task / "exported.jsonl")


def start(*arguments, **options):
    """Start a command in a process of its own."""
    command = [sys.executable, "-m", "bootstrap", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
