import os
import re
import signal
from contextlib import contextmanager

import httpx
from support.cli import invoke, refusal, start, wait_until
from support.serving import ended, serving
from support.tasks import text_task

from bootstrap.service.server import listen

HELD = """
import time
from pathlib import Path
import bootstrap

@bootstrap.labeling_function
def held(x):
    while Path(__file__).with_name("hold").exists():
        time.sleep(0.02)
"""


def held_task(folder, **settings):
    """A task with one run, whose next runs stand still until the file `hold` is deleted."""
    (text_task(folder, gold=80, plugins=["held.py"], **settings) / "held.py").write_text(HELD)
    invoke("run", folder)
    (folder / "hold").touch()
    return folder


def model_in_use(client):
    return client.post("/tasks/mail/predict", json={"rows": ["cash prize"]}).raise_for_status().json()["run"]


def test_the_model_changes_only_once_a_run_has_finished_and_passed(tmp_path):
    with serving(held_task(tmp_path, report={"gates": ["f1>=0.5"]})) as client:
        started = [client.post("/tasks/mail/runs") for _ in range(3)]
        assert [(r.status_code, r.json().get("run")) for r in started] == [(202, 2), (202, None), (429, None)]
        assert client.get("/tasks/mail").json()["waiting"] and model_in_use(client) == 1
        assert client.get("/tasks/mail/report?run=2").status_code == 409

        # The run that waits reads the file as it is by then.
        (file := tmp_path / "task.toml").write_text(file.read_text().replace("f1>=0.5", "f1>1"))
        (tmp_path / "hold").unlink()
        assert ended(client, "mail", 2)["passed"] and ended(client, "mail", 3)["passed"] is False
        assert model_in_use(client) == 2

        file.write_text("name = ")
        assert "not valid TOML" in client.post("/tasks/mail/runs").json()["detail"]
        assert model_in_use(client) == 2


def test_a_run_is_cancelled_and_one_that_waits_is_withdrawn(tmp_path, monkeypatch):
    monkeypatch.setattr("bootstrap.runs.background.GRACE_SECONDS", 0.5)
    with serving(held_task(tmp_path)) as client:
        for _ in range(2):
            client.post("/tasks/mail/runs").raise_for_status()
        assert client.delete("/tasks/mail/waiting").status_code == 204
        cancelled = client.post("/tasks/mail/runs/2/cancel").json()
        assert (cancelled["state"], cancelled["resumable"]) == ("cancelled", True)
        assert not client.get("/tasks/mail").json()["waiting"] and model_in_use(client) == 1
        assert client.post("/tasks/mail/runs").json() == {"run": 3}
    with serving(tmp_path) as client:  # The first server stopped its run as it shut down.
        assert [run["resumable"] for run in client.get("/tasks/mail/runs").json()] == [False, True, True]


@contextmanager
def doomed_server(folder):
    """`bootstrap serve`, killed at the end together with its runs, as by a power cut."""
    with start("serve", folder, "--port", 0, start_new_session=True) as server:
        try:
            url = next(filter(None, (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)))
            with httpx.Client(base_url=url[0], timeout=120, trust_env=False) as client:
                yield client
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def test_a_restart_loses_no_label_and_resumes_the_broken_run(tmp_path):
    with doomed_server(held_task(tmp_path)) as client:
        [asked] = client.get("/tasks/mail/review/improve").json()["questions"]
        client.post("/tasks/mail/review/improve", json={"labels": {asked["id"]: "spam"}}).raise_for_status()
        assert client.post("/tasks/mail/runs").json() == {"run": 2}
    (tmp_path / "hold").unlink()
    with serving(tmp_path) as client:
        broken = ended(client, "mail", 2)
        assert (broken["state"], broken["resumable"]) == ("interrupted", True)
        assert "Resume run 2" in client.get("/ui/mail/runs").text
        assert client.post("/tasks/mail/runs", json={"resume": True}).json() == {"run": 2}
        wait_until(lambda: model_in_use(client) == 2)
        why = client.get("/tasks/mail/explanation", params={"id": asked["id"]}).json()
        assert (why["source"], why["row"]["label"]) == ("gold", "spam")


def test_a_port_in_use_and_a_task_given_twice_are_refused(tmp_path):
    with listen("127.0.0.1", 0) as taken:
        assert "Change --port" in refusal("serve", text_task(tmp_path), "--port", taken.getsockname()[1])
    assert "Two of the tasks" in refusal("serve", tmp_path, tmp_path, "--port", 0)
