import contextlib
import shutil

import pytest
from playwright.sync_api import sync_playwright


@contextlib.contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextlib.contextmanager
def opened(browser, path, **options):
    """The page must raise no error, and ask for no other file."""
    problems = []
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda x: x.url == path.as_uri() or problems.append(x.url))
        page.goto(path.as_uri())
        yield page
    assert problems == []


def saved(page, path):
    with page.expect_download() as download:
        page.locator("#save").click()
    download.value.save_as(path)
    return path
