import shutil

import pytest
from support.cli import invoke
from support.reported import FUNCTION, RED, SCRIPT, marked_up_task

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_needs_no_network_and_shows_markup_as_typed(tmp_path):
    from playwright.sync_api import sync_playwright

    invoke("report", marked_up_task(tmp_path / "task"), "--out", tmp_path / "out")
    alone = shutil.move(tmp_path / "out" / "report.html", tmp_path / "report.html")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        page, requests, errors = browser.new_context(offline=True).new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(alone.as_uri())
        page.locator("summary").click()
        assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()] and not errors
        assert all(typed in page.inner_text("body") for typed in (SCRIPT, RED, FUNCTION, "<img src=x>"))
        assert page.locator("script, b, td img").count() == 0
        widths = page.eval_on_selector_all("figure img", "images => images.map(image => image.naturalWidth)")
        assert len(widths) >= 6 and all(widths)
        for width in 1200, 360:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
