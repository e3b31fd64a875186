import json
import site
import subprocess
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

import pytest
from support.cli import invoke

TASK = """
name = "notes"
kind = "text"
labels = ["reason", "other"]
plugins = {plugins}
corpus.paths = ["notes.csv"]
features.encoder = "none"
rules = [{{ name = "hello", label = "other", keywords = ["hello"] }}]
"""


def write_task(folder, plugins):
    (folder / "task.toml").write_text(TASK.format(plugins=json.dumps(plugins)))
    (folder / "notes.csv").write_text(
        "id,text\n1,late because of snow\n2,hello there\n3,closed because full\n"
    )
    return folder / "task.toml"


def new_environment(folder):
    """It sees this environment's packages, so that only the plugin is installed."""
    venv.create(folder)
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    lines = [f"import site; site.addsitedir({known!r})\n" for known in site.getsitepackages()]
    Path(paths["purelib"], "outer.pth").write_text("".join(lines))

    def python(*arguments):
        command = [Path(paths["scripts"], "python"), "-m", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=folder.parent)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return python


def test_a_new_plugin_installs_passes_its_tests_and_votes_in_a_run(tmp_path):
    if not find_spec("pip"):
        pytest.skip("pip is not installed")
    invoke("init", "plugin", tmp_path / "my-cues")
    python = new_environment(tmp_path / "environment")
    isolation = ["--no-build-isolation"] if find_spec("hatchling") else []
    python("pip", "install", "--no-deps", *isolation, "./my-cues")
    assert "2 passed" in python("pytest", "my-cues")
    task = write_task(tmp_path, ["my-cues"])
    python("bootstrap", "run", task)
    analysis = json.loads(invoke("functions", "analyze", task, "--run", 1, "--json").stdout)
    assert {f["name"]: f["votes"] for f in analysis["functions"]}["has_cue_word"] == 2


def test_init_plugin_replaces_nothing(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "README.md exists" in invoke("init", "plugin", tmp_path, status=2).output
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("README.md", "mine")]
    assert "already installed" in invoke("init", "plugin", tmp_path / "causality", status=2).output


def test_plugins_that_fail_on_import_are_listed_with_the_cause(tmp_path, monkeypatch):
    (tmp_path / "local.py").write_text("import nothing_here")
    (tmp_path / "shaky_module.py").write_text("raise RuntimeError('[red]no model[/red]')")
    (info := tmp_path / "shaky_kit-2.1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: shaky-kit\nVersion: 2.1\n")
    (info / "entry_points.txt").write_text("[bootstrap]\nshaky = shaky_module\n")
    monkeypatch.syspath_prepend(tmp_path)
    task = write_task(tmp_path, ["local.py"])

    listed = {entry["name"]: entry for entry in json.loads(invoke("plugins", "list", task, "--json").stdout)}
    assert (listed["causality"]["hooks"], listed["causality"]["error"]) == (["labeling_functions"], None)
    assert (listed["shaky"]["origin"], listed["shaky"]["version"]) == ("shaky-kit", "2.1")
    assert "nothing_here" in listed["local.py"]["error"]
    assert "[red]no model[/red]" in invoke("plugins", "list").stdout
    assert "no model" in invoke("run", write_task(tmp_path, ["shaky"]), status=2).output
    invoke("functions", "try", write_task(tmp_path, []), "hello")
