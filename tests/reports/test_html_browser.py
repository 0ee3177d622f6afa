"""The page in real Chromium. Every test also fails on a console message or a request."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import BROKEN_TOOL, EXAMPLES, HEALTHY, HOSTILE, TRUNCATED, cache, cut, write

pytestmark = pytest.mark.slow

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "install Chromium, so that `chromium` is on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def visit(browser, cli, tmp_path):
    address = (tmp_path / "report.html").as_uri()
    complaints, requests = [], set()

    def open_report(*arguments, fragment="", **settings):
        cli("check", *arguments, "--report", "html=report.html")
        page = browser.new_page(**settings)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda each: complaints.append(each))
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.goto(address + fragment)
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert (complaints, requests) == ([], {address})


def test_a_finding_leads_to_its_rollout_and_back(visit):
    page = visit(TRUNCATED)
    link = page.get_by_role("link", name="task 1, rollout 3, reward 0")
    link.click()
    rollout = page.locator(".rollout[open]")
    expect(rollout.locator("summary")).to_contain_text("task 1, rollout 3 reward 0 truncated")
    expect(rollout.get_by_text("Now I subtract 68 again")).to_be_in_viewport()
    page.go_back()
    expect(link).to_be_in_viewport()


def test_a_finding_filters_the_rollouts(visit):
    page = visit(TRUNCATED)
    page.get_by_role("link", name="See 116 rollouts").first.click()
    expect(page.get_by_label("Finding")).to_have_value("rollout_quality/truncation")
    expect(page.get_by_role("status")).to_have_text("Showing 10 of 116.")
    page.get_by_role("button", name="Show 106 more").click()
    expect(page.locator(".rollout:visible")).to_have_count(116)
    expect(page.locator(".rollout:visible .tag", has_text="truncated")).to_have_count(116)
    page.get_by_label("Finding").select_option("")
    expect(page.get_by_role("status")).to_have_text("Showing 10 of 160.")


def test_a_cell_opens_a_rollout_that_the_filter_hid(visit):
    page = visit(TRUNCATED)
    page.get_by_label("Finding").select_option("rollout_quality/truncation")
    page.locator(".grid a").first.click()
    expect(page.locator("#run1-task0-0 .model")).to_be_in_viewport()


def test_the_keyboard_is_enough(visit):
    page = visit(BROKEN_TOOL)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".rollout[open] summary")).to_be_focused()
    expect(page.locator(".rollout[open]")).to_contain_text("calculator backend unavailable")
    page.keyboard.press("Enter")
    expect(page.locator(".rollout[open]")).to_have_count(0)


def test_the_overview_leads_to_a_run(visit):
    page = visit(EXAMPLES)
    page.get_by_role("link", name="sums_tools").click()
    expect(page.locator(".run[open]").get_by_text("were outages")).to_be_in_viewport()


def test_an_address_can_name_a_rollout(visit):
    page = visit(TRUNCATED, fragment="#run1-task19-7")
    expect(page.locator("#run1-task19-7 .facts")).to_be_in_viewport()


def test_it_can_be_read_without_scripts(visit):
    page = visit(TRUNCATED, java_script_enabled=False)
    page.locator("#run1-task19-7 summary").click()
    assert page.locator("#run1-task19-7 .model").is_visible()


def test_hostile_text_is_shown_as_it_was_written(visit):
    page = visit(write("run.json", cache(cut(4, text=HOSTILE), env_id=HOSTILE)))
    page.locator(".evidence a").first.click()
    reply = page.locator(".rollout[open] .model pre")
    expect(reply).to_contain_text(r"::error::boom\r##[error]boom ]]> </script><img src=x")
    expect(page.locator("img, pre *")).to_have_count(0)


@pytest.mark.parametrize(
    "arguments", [[HEALTHY], [TRUNCATED, "--baseline", HEALTHY], [BROKEN_TOOL], [EXAMPLES]]
)
def test_nothing_overflows_a_phone(visit, arguments):
    page = visit(*arguments, viewport={"width": 320, "height": 640})
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_it_follows_the_dark_setting(visit):
    body = visit(HEALTHY, color_scheme="dark").locator("body")
    expect(body).to_have_css("background-color", "rgb(18, 21, 26)")
