"""A real browser for tests: `from tests.browser import page  # noqa: F401`."""

import os
import shutil

import pytest

_NAMES = ["chromium", "chromium-browser", "google-chrome"]
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture
def page():
    """A Playwright page in headless Chromium. An uncaught script error fails the test."""
    chromium = next(filter(None, map(shutil.which, _NAMES)), None)
    if chromium is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("there is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    # Started for each test: while Playwright is up, no other test could call asyncio.run.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_FLAGS)
        page = browser.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        browser.close()
    assert not errors
