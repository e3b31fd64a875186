import shutil

import pytest
from support.cli import invoke
from support.serving import MARKUP, TOKEN, serving
from support.tasks import BACKWARD, FORWARD, relation_rows, relation_task, write_jsonl

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the browser test needs Debian's chromium")
KEYS = {"none": "0", FORWARD: "1", BACKWARD: "2"}


@pytest.fixture
def page():
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
        expect.set_options(timeout=60_000)
        yield browser.new_page(http_credentials={"username": "me", "password": TOKEN})


def press(page, key):
    page.keyboard.press(key)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def test_label_by_keyboard_start_a_run_and_read_its_report(page, tmp_path):
    rows, truth = relation_rows()
    rows = [row | {"text": f"{row['text']} {MARKUP}"} for row in rows]
    write_jsonl(relation_task(tmp_path) / "corpus.jsonl", rows)
    invoke("run", tmp_path)
    keys, faults, fetched = {row["text"]: KEYS[truth[row["id"]]] for row in rows}, [], set()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: fetched.add(request.url.split("/")[2]))
    sentence = page.locator(".sentence")

    with serving(tmp_path, token=TOKEN) as client:
        page.goto(str(client.base_url))
        page.get_by_role("link", name="Review").click()
        page.wait_for_load_state()
        first = sentence.inner_text()
        assert first.endswith(MARKUP) and page.locator("mark").count() == 2
        for key in ("s", "0"):
            press(page, key)
            assert sentence.inner_text() != first
            press(page, "u")
            assert sentence.inner_text() == first
        for queue, count in (("Improve", 3), ("Audit", 8)):
            page.get_by_role("link", name=queue, exact=True).click()
            page.wait_for_load_state()
            for _ in range(count):
                press(page, keys[sentence.inner_text()])
            expect(page.get_by_role("status")).to_contain_text(f"{count} answers")
        expect(page.get_by_text("Audited precision")).to_be_visible()
        labels = client.get("/tasks/causes/labels", auth=("", TOKEN)).json()["labels"]
        assert len(labels) == 11 and all(row["label"] == truth[row["id"]] for row in labels)

        page.get_by_role("link", name="Runs").click()
        page.wait_for_load_state()
        page.get_by_role("button", name="Start a run").click()
        expect(page.get_by_role("row").filter(has_text="current")).to_contain_text("Run 2")
        page.get_by_role("link", name="Run 2").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("causes, run 2")
        expect(page.get_by_text("8 holdout labels")).to_be_visible()
        assert page.locator("figure img").first.evaluate(
            "image => image.decode().then(() => image.naturalWidth)"
        )

        page.get_by_role("link", name="Try").click()
        page.get_by_label("Text").fill("The <e1>fever</e1> resulted from <e2>frost</e2>.")
        page.get_by_role("button", name="Label it").click()
        expect(page.locator("article h2")).to_contain_text("frost → fever")
        assert not faults and fetched == {client.base_url.netloc.decode()}
