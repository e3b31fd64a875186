import pytest
from support.cli import invoke
from support.reported import as_json
from support.tasks import relation_task


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """Run 1 is plain, runs 2 to 4 are the sweep's, and run 5 has a larger holdout."""
    folder = relation_task(tmp_path_factory.mktemp("swept"), gold=120)
    invoke("run", folder, "--set", "loop.threshold=0.7")
    sweep = as_json("sweep", folder, "--out", folder / "out")
    plain = as_json("report", folder)
    invoke("run", folder, "--set", "gold.holdout_fraction=0.5")
    return folder, sweep, plain


def test_a_sweeps_run_equals_a_plain_run_and_does_not_become_current(swept):
    folder, sweep, plain = swept
    assert [report["threshold"] for report in sweep["reports"]] == [0.9, 0.8, 0.7]
    assert plain["run"] == 1
    assert sweep["reports"][2] | {"run": 1} == plain
    assert "<img" in (folder / "out" / "sweep.html").read_text()


def test_a_wrong_threshold_is_refused_before_any_run(swept):
    assert "cannot be a threshold" in invoke("sweep", swept[0], 0.9, 80, status=2).stderr
    invoke("report", swept[0], "--run", 6, status=2)


def test_compare_names_the_setting_and_a_different_holdout(swept):
    found = as_json("compare", swept[0], 2, 4, 5)
    settings = {row["name"]: row["values"] for row in found["settings"]}
    assert settings == {"loop.threshold": [0.9, 0.7, 0.8], "gold.holdout_fraction": [0.25, 0.25, 0.5]}
    assert [(c["same_holdout"], c["paired_rows"]) for c in found["contrasts"]] == [(True, 30), (False, 30)]


def test_compare_finds_the_store_in_the_current_folder(swept, monkeypatch):
    monkeypatch.chdir(swept[0])
    assert "The holdouts differ" in invoke("compare", 1, 5).stdout


@pytest.mark.parametrize(
    ("runs", "message"), [([1], "two or more"), ([1, "two"], "not a run's id"), ([1, 40], "no run 40")]
)
def test_compare_refuses_what_is_no_pair_of_runs(swept, runs, message):
    assert message in invoke("compare", swept[0], *runs, status=2).stderr
