import json
import socket

import pytest
from support.cli import invoke, refusal, wait_until
from support.serving import MARKUP, TOKEN, serving
from support.tasks import pair_row, relation_rows, write_task

from bootstrap.service import limits
from bootstrap.service.access import Access

PREDICT, JSON = "/tasks/causes/predict", {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    "options, token, message",
    [
        (["--host", "0.0.0.0"], None, "needs a token"),
        (["--host", "::"], " ", "needs a token"),
        (["--host", ""], None, "needs a token"),
        (["--host", "192.0.2.1"], None, "needs a token"),
        (["--host", "localhost.example.org"], None, "needs a token"),
        (["--allow-host", "labels.example.org"], None, "needs a token"),
        (["--allow-host", "*"], TOKEN, "one name at a time"),
        (["--host", "0.0.0.0"], "short", "16 characters"),
    ],
)
def test_it_does_not_start_open_to_other_machines(options, token, message, folders, monkeypatch):
    monkeypatch.setattr("bootstrap.service.server.listen", lambda *_: pytest.fail("it tried to listen"))
    monkeypatch.setenv("BOOTSTRAP_TOKEN", token or "")
    assert message in refusal("serve", folders[0], *options)


def test_off_loopback_any_address_is_known_but_no_foreign_name():
    access = Access("0.0.0.0", TOKEN)
    assert access.knows_host("192.0.2.1:8000") and not access.knows_host("other.example:8000")
    assert not Access().knows_host("192.0.2.1:8000")


def test_the_token_guards_every_route_and_page(folders):
    with serving(*folders, token=TOKEN, names=["labels.example.org"]) as client:
        bearer = {"Authorization": f"Bearer {TOKEN}"}
        paths = client.get("/openapi.json", headers=bearer).json()["paths"]
        requests = [(method, path) for path in paths for method in paths[path] if path != "/health"]
        requests += [("get", path) for path in ("/", "/openapi.json", "/ui/causes/facts", "/service.js")]
        for method, path in requests:
            response = client.request(method, path.format(task="causes", run=1, queue="audit"))
            assert response.status_code == 401 and "Basic" in response.headers["WWW-Authenticate"]
        for wrong in (f"Bearer {TOKEN[:-1]}", "Bearer", "Basic ***", TOKEN, "Basic é".encode()):
            assert client.get("/tasks", headers={"Authorization": wrong}).status_code == 401
        assert client.get("/ui/causes/facts", auth=("anyone", TOKEN)).status_code == 200
        assert client.get("/health").status_code == 200
        proxied = {"Host": "labels.example.org", "Origin": "https://labels.example.org"}
        assert client.get("/tasks", headers=bearer | proxied).status_code == 200
        assert client.get("/tasks", headers=bearer | {"Host": "other.example"}).status_code == 400


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "a.example@localhost", "[", ""])
def test_a_foreign_host_is_refused(client, host):
    assert client.get("/ui/causes/facts", headers={"Host": host}).status_code == 400
    assert client.get("/ui/causes/facts", headers={"Host": "LOCALHOST:80"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_sites_page_is_refused(client, headers):
    assert client.post("/tasks/causes/runs", headers=headers).status_code == 403
    assert client.get("/tasks/causes/facts", headers=headers).status_code == 403
    assert len(client.get("/tasks/causes/runs").json()) == 1


def test_its_own_pages_and_links_to_them_are_let_in(client):
    origin = {"Origin": str(client.base_url).rstrip("/")}
    assert client.post(PREDICT, json={"rows": []}, headers=origin).status_code == 200
    page = client.get(
        "/ui/causes/runs", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    )
    assert page.status_code == 200 and "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


def test_limits_on_bodies_and_rows(client, monkeypatch):
    def status(content, headers=JSON):
        return client.post(PREDICT, content=content, headers=headers).status_code

    assert status(b" " * (limits.BODY_BYTES + 1)) == 413
    assert status(b" " * 1_000_000 for _ in range(11)) == 413  # in chunks, with no length stated
    row = {"text": "a b", "e1": [0, 1], "e2": [2, 3]}
    assert [status(json.dumps({"rows": [row] * count})) for count in (limits.ROWS, limits.ROWS + 1)] == [
        200,
        422,
    ]
    for depth, expected in ((10, 200), (900, 422), (100_000, 422)):
        assert status('{"rows": [{"text": "a", "x": %s}]}' % ("[" * depth + "]" * depth)) == expected
    for content in (b'{"rows": ["\\ud800"]}', b'{"rows": [], "cutoff": NaN}', b"\xff", b"{"):
        assert status(content) == 422
    assert status('{"rows": []}', {"Content-Type": "text/plain"}) == 415
    monkeypatch.setattr(limits, "CANDIDATES", 5)
    for path in (PREDICT, "/tasks/causes/reports"):
        response = client.post(path, json={"rows": ["The storm led to delays. " * 10]})
        assert response.status_code == 422 and "over 5 candidates" in response.json()["detail"]


def test_too_many_requests_wait_and_a_stalled_one_loses_its_place(client, monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 2)
    with socket.create_connection(("127.0.0.1", client.base_url.port), 60) as stalled:
        head = f"POST {PREDICT} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\nExpect: 100-continue"
        stalled.sendall(f"{head}\r\n\r\n".encode())
        assert b" 100 " in stalled.recv(100)  # The server now waits for the body.
        monkeypatch.setattr(limits, "REQUESTS", 1)
        assert client.get("/tasks").status_code == 429
        assert client.get("/health").status_code == 200
        assert b" 408 " in stalled.recv(100)
    wait_until(lambda: client.get("/tasks").status_code == 200, 10)


def test_no_request_supplies_a_file_plugin_setting_or_query(client, folders):
    corpus, query = str(folders[1] / "corpus.jsonl"), "SELECT id FROM candidates"
    for path, body in [
        ("predict", {"rows": corpus}),
        ("reports", {"rows": corpus}),
        ("reports", {"rows": ["a"], "labels": corpus}),
        ("reports", {"rows": ["a"], "knowledge_base": corpus}),
        ("labels", {"labels": corpus}),
        ("runs", {"task": str(folders[0])}),
        ("runs", {"plugins": ["rules.py"]}),
        ("runs", {"settings": {"gold.holdout_query": query}}),
    ]:
        assert client.post(f"/tasks/mail/{path}", json=body).status_code == 422
    for name in (str(folders[0]).replace("/", "%2F"), "causality"):  # a folder; a starter that is not served
        assert client.post(f"/tasks/{name}/runs").status_code == 404
    [row] = client.post("/tasks/mail/predict", json={"rows": [corpus]}).json()["predictions"]
    assert row["text"] == corpus
    assert client.get("/tasks/mail/explanation", params={"id": "' OR 1=1 --"}).status_code == 404
    assert len(client.get("/tasks/mail/runs").json()) == 1


def test_texts_ids_and_names_are_escaped_on_every_page(tmp_path):
    name, label = "<img src=x>'\"?#", "<img src=x>"
    rows = [
        pair_row(f"'\"{MARKUP}{at}", f"{MARKUP}{at % 7}", "led to", MARKUP, f"{MARKUP} {at}")
        for at in range(60)
    ]
    rows = [row | {"doc_id": row["id"]} for row in rows] + [
        row | {"text": row["text"] + MARKUP} for row in relation_rows()[0]
    ]
    seeds = [[f"{MARKUP}{at}", MARKUP, label] for at in range(4)]
    invoke("run", write_task(tmp_path, {"name": name, "kind": "relation", "labels": [label]}, rows, seeds))
    given = {"id": rows[0]["id"], "text": f"<e1>{MARKUP}</e1> led to <e2>fog</e2>", "search": MARKUP}
    with serving(tmp_path) as client:
        base = client.get("/").headers["Location"].removesuffix("runs")
        pages = ["runs", "report", "facts", "try", "explanation", "review/improve", "review/audit-facts"]
        for page, status in [*((page, 200) for page in pages), ("review/<img src=x>", 422)]:
            response = client.get(base + page, params=given)
            assert response.status_code == status and "&lt;img src=x&gt;" in response.text
            assert "<img src=x" not in response.text and "<script>" not in response.text
