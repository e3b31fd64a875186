import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.cli import exported, invoke
from support.serving import serving
from support.tasks import FORWARD, read_jsonl, relation_rows, text_rows, text_task, write_jsonl

RAW = [
    {"text": "The storm led to delays. The chair lay beside a lamp.", "id": "d"},
    "<e1>Fog</e1> and <e2>rust</e2>",
]


def test_health_and_tasks(client):
    assert client.get("/health").json() == {"status": "ok"}
    tasks = [(task["name"], task["kind"], task["current_run"]) for task in client.get("/tasks").json()]
    assert tasks == [("causes", "relation", 1), ("mail", "text", 1)]
    assert "Did you mean 'mail'" in client.get("/tasks/mails").json()["detail"]
    for path in ("runs/9", f"runs/{10**30}/iterations", "report?run=9", "explanation?id=nothing"):
        assert client.get(f"/tasks/mail/{path}").status_code == 404


@pytest.mark.parametrize(
    "at, name, rows",
    [(0, "causes", relation_rows(40, 5)[0]), (0, "causes", RAW), (1, "mail", text_rows(40, 5)[0])],
)
def test_predictions_equal_the_commands(client, folders, tmp_path, at, name, rows):
    file = write_jsonl(
        tmp_path / "new.jsonl", [{"text": row} if isinstance(row, str) else row for row in rows]
    )
    invoke("predict", folders[at], file, "--out", tmp_path / "out.jsonl")
    expected = read_jsonl(tmp_path / "out.jsonl")
    with ThreadPoolExecutor(8) as pool:
        responses = pool.map(lambda _: client.post(f"/tasks/{name}/predict", json={"rows": rows}), range(8))
    assert len(expected) >= len(rows)
    assert [response.json()["predictions"] for response in responses] == [expected] * 8


def test_a_bad_row_is_named(client):
    rows = ["fine", {"text": "short", "e1": [0, 2], "e2": [3, 90]}]
    response = client.post("/tasks/causes/predict", json={"rows": rows})
    assert response.status_code == 422 and "row 2" in response.json()["detail"]


def test_reports_explanations_and_facts_equal_the_commands(client, folders):
    def printed(*arguments):
        return json.loads(invoke(*arguments, "--json").stdout)

    report = printed("report", folders[1])
    assert client.get("/tasks/mail/report").json() == report
    assert client.get("/tasks/mail/runs/1/iterations").json() == report["iterations"]
    assert client.get("/tasks/causes/explanation?id=r10").json() == printed("explain", folders[0], "r10")
    facts = exported(folders[0], "--facts")
    page = client.get("/tasks/causes/facts?offset=2&limit=3").json()
    assert (page["total"], page["facts"]) == (len(facts), facts[2:5])
    found = client.get("/tasks/causes/facts?search=STORM&new=true").json()["facts"]
    assert found and found == [
        fact for fact in facts if fact["new"] and "storm" in (fact["head"], fact["tail"])
    ]


def test_a_posted_batch_is_judged_and_joins_the_trend(client):
    rows, truth = text_rows(100, 7)
    for turn, passed in (({}, True), ({"ham": "spam", "spam": "ham"}, False)):
        labelled = [row | {"label": turn.get(truth[row["id"]], truth[row["id"]])} for row in rows]
        response = client.post("/tasks/mail/reports", json={"rows": labelled, "gates": ["batch.f1>=0.8"]})
        assert (response.status_code, response.json()["passed"]) == (201, passed)
    assert [point["passed"] for point in client.get("/tasks/mail/reports").json()] == [True, False]
    assert "Trend" in client.get("/ui/mail/report").text


def test_labels_are_posted_measured_undone_and_moved(client, folders, tmp_path):
    url, truth = "/tasks/causes/review/audit", relation_rows()[1]
    asked = [question["id"] for question in client.get(url, params={"count": 21}).json()["questions"]]
    assert client.post(url, json={"labels": {asked[5]: FORWARD}}).status_code == 422
    standing = client.post(url, json={"labels": {name: truth[name] for name in asked[:20]}}).json()
    assert (standing["answers"], standing["questions"][0]["id"]) == (20, asked[20])
    assert client.get("/tasks/causes/report").json()["audits"] == [standing["audit"]]
    assert "Audited precision" in client.get("/ui/causes/report").text
    assert client.post(f"{url}/undo").json()["questions"][0]["id"] == asked[19]

    saved = client.get("/tasks/causes/labels")
    assert client.post("/tasks/causes/labels", json=saved.json()).json()["unchanged"] == 19
    (file := tmp_path / "labels.json").write_bytes(saved.content)
    assert "19 added" in invoke("review", folders[0], "--import", file, "--db", tmp_path / "new.db").stdout


def test_a_task_without_a_run_says_so(tmp_path):
    with serving(text_task(tmp_path)) as client:
        assert client.post("/tasks/mail/predict", json={"rows": ["hello"]}).status_code == 409
        assert "Start one" in client.get("/ui/mail/review/audit").text
        assert "no runs yet" in client.get("/", follow_redirects=True).text
