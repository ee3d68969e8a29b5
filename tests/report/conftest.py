import pytest
from playwright.sync_api import expect, sync_playwright

from rammendo.browser.locate import find_browser
from tests.support.reports import rendered

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser().path)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a run's report. It must raise no error, and ask for nothing but itself."""
    contexts, problems = [], []

    def opened(run, root=None, **view):
        file = tmp_path / f"{len(contexts)}.html"
        file.write_bytes(rendered(run, "html", root=root).encode())
        contexts.append(browser.new_context(**view))
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("request", lambda asked: asked.url.startswith((file.as_uri(), "data:")) or problems.append(asked.url))
        page.goto(file.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not problems
