"""Tests of the explorer page, in Chromium against `lexsem serve`."""

import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

TIMEOUT_MILLISECONDS = 30_000
NARROW_SCREEN_WIDTH = 340


@pytest.fixture(scope="module")
def chromium_path():
    path = shutil.which("chromium")
    if not path:
        pytest.skip("needs Chromium")
    return path


@pytest.fixture(scope="module")
def server_url():
    command = [sys.executable, "-m", "lexsem", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser_context(chromium_path, server_url):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path).new_context(base_url=server_url)


@pytest.fixture
def page(browser_context, server_url):
    """A new page. The test fails if the page has a script error or requests anything from another origin."""
    page = browser_context.new_page()
    script_errors = []
    request_urls = []
    page.on("pageerror", script_errors.append)
    page.on("request", lambda request: request_urls.append(request.url))
    expect.set_options(timeout=TIMEOUT_MILLISECONDS)
    yield page
    page.close()
    assert script_errors == []
    assert [url for url in request_urls if not url.startswith(server_url)] == []


def test_the_word_view_supports_the_keyboard_and_the_back_button(page, starter):
    page.goto("/#word=warm&pos=a")
    expect(page.locator(".scale [aria-current]")).to_have_text("warm")
    page.locator("main").focus()
    page.keyboard.press("/")
    page.keyboard.type("Charges")
    page.keyboard.press("Enter")
    expect(page.locator(".senses > li")).to_have_count(len(starter.senses("Charges")))
    expect(page.locator("svg circle")).to_have_count(len(starter.graph("Charges").nodes))
    page.get_by_role("link", name="verb", exact=True).press("Enter")
    expect(page.locator("h2").first).to_contain_text(starter.senses("charge", "v")[0].label)
    page.go_back()
    expect(page.locator("nav [aria-current]")).to_have_text("noun")


def test_clicking_a_substitute_replaces_the_word_in_the_sentence(page):
    page.goto("/")
    page.locator("#query").fill("😀 It was a huge <b>dog</b> indeed.")
    page.keyboard.press("Enter")
    page.locator(".sentence a", has_text=re.compile("^a$")).click()
    expect(page.locator(".sentence [aria-current]")).to_be_focused()
    page.keyboard.press("ArrowRight")
    page.locator(".substitutes a", has=page.locator("b", has_text="enormous")).click()
    expect(page.locator(".sentence")).to_have_text("😀 It was an enormous <b>dog</b> indeed.")
    expect(page.locator(".sentence [aria-current]")).to_have_text("enormous")


@pytest.mark.parametrize(
    ("url_fragment", "expected_text"),
    [("word=bright", "intelligent"), ("word=brigth", "Did you mean bright"), ("word=<img src=x>", "“<img src=x>”")],
)
def test_a_narrow_screen_needs_no_horizontal_scrolling(page, url_fragment, expected_text):
    page.set_viewport_size({"width": NARROW_SCREEN_WIDTH, "height": 700})
    page.goto(f"/#{url_fragment}")
    expect(page.locator("main")).to_contain_text(expected_text)
    assert page.locator("html").evaluate("element => element.scrollWidth") <= NARROW_SCREEN_WIDTH
