import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

SCREENS = {"desktop": (1200, 800), "phone": (360, 740)}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def open_page():
    """Real Chromium. A script error, a breach of the page's policy or a far request fails the test."""
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium")
    expect.set_options(timeout=60_000)
    complaints = []

    def open_page(address, screen="desktop", **options):
        width, height = SCREENS[screen]
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        page.set_default_timeout(60_000)
        page.on("pageerror", complaints.append)
        page.on("dialog", complaints.append)
        page.on(
            "console", lambda one: "Content Security" in one.text and complaints.append(one.text)
        )
        page.on(
            "request",
            lambda one: one.url.startswith("http://127.0.0.1:") or complaints.append(one.url),
        )
        page.goto(address)
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield open_page
        browser.close()
    assert complaints == []
