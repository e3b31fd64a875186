import subprocess
import sys

import pytest

pytest.importorskip("schemathesis")

CONFIG = """
[parameters]
"path.task" = "causes"
"path.run" = 1
"query.run" = 1
"""


def test_schemathesis_finds_no_server_error(client, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    options = ["--checks", checks, "--seed", "1", "--max-examples", "10", "--phases", "examples,fuzzing"]
    options += ["--generation-database", "none"]
    schema = str(client.base_url.join("/openapi.json"))
    command = [sys.executable, "-m", "schemathesis.cli", "run", schema, *options]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0 and "Tested: 20" in result.stdout, result.stdout + result.stderr
