"""Calls the command line in this process."""

from typer.testing import CliRunner

from bootstrap.cli.app import app


def invoke(*arguments, status=0, input=None):
    """Run a command and check its exit status. The result has `stdout`, `stderr` and `output` (both)."""
    words = [str(argument) for argument in arguments]
    result = CliRunner().invoke(app, words, input=input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
