"""The page in real Chromium and Firefox, from a file.

Every test also fails on a console message, an error, a request or a breach of the security policy.
"""

import re
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from tests.graders.test_probe import tasks
from tests.reports import browsers
from tests.reports.test_html_probes import lax
from tests.support import (
    BROKEN_TOOL,
    EXAMPLES,
    HEALTHY,
    HOSTILE,
    TRUNCATED,
    WRONG_LESSON,
    cache,
    cut,
    results,
    write,
)

pytestmark = pytest.mark.slow

TRAINING = EXAMPLES / "6-hacked-training"
MANY = [TRAINING, TRUNCATED]
WATCH_POLICY = "() => addEventListener('securitypolicyviolation', e => console.log(e.blockedURI))"
_PAGES = {}  # The page of an example is made once, for every test and both browsers.


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with getattr(browsers, request.param)() as driver:
        driver.complaints = []
        driver.script.add_console_message_handler(driver.complaints.append)
        driver.script.add_javascript_error_handler(driver.complaints.append)
        driver.script.add_preload_script(WATCH_POLICY)
        yield driver


@pytest.fixture
def visit(browser, cli):
    tab = browsers.Tab(browser)

    def open_report(*arguments, command="check", fragment="", size=(1100, 700), edit=str):
        is_example = Path(arguments[0]).is_relative_to(EXAMPLES)
        if not is_example or arguments not in _PAGES:
            _PAGES[arguments] = cli(command, *arguments, "--format", "html").out
        page = write("report.html", edit(_PAGES[arguments]))
        browsers.resize(browser, *size)
        browser.get(page.absolute().as_uri() + fragment)
        return tab

    browser.complaints.clear()
    yield open_report
    assert tab.run("performance.getEntriesByType('resource').map(each => each.name)") == []
    assert browser.complaints == []


def back_to(tab, link):
    tab.driver.back()
    tab.wait_until(lambda: tab.focused == link and tab.shows(link))


def test_search_reads_the_rollouts_and_is_kept_in_the_address(visit):
    needle = {"text": "A  Needle (x+1)\nin hay. \\boxed{1}"}
    tab = visit(write("run.json", cache(lambda *at: needle if at in ((3, 1), (19, 7)) else {})))
    tab.find("[name=q]").send_keys("a needle (X+1) in")
    for _ in range(2):
        assert tab.listed() == ["run1-task3-1", "run1-task19-7"]
        assert (tab.count, tab.find("mark").text) == ("Showing 2 of 160.", "A Needle (x+1) in")
        assert tab.address == "#run1-rollouts?q=a+needle+%28X%2B1%29+in"
        tab.driver.refresh()
    tab.click(tab.find("#run1-task3-1 summary"))
    tab.wait_until(lambda: tab.run("CSS.highlights.get('match').size") == 1)
    tab.click(tab.find(".count button"))
    assert (tab.count, tab.address) == ("Showing 160 of 160.", "#run1-rollouts")
    assert tab.focused == tab.find("[name=q]")
    tab.press("task 3, rollout 1")
    assert tab.listed() == ["run1-task3-1"]


@pytest.mark.parametrize("label", ["truncated", "cut off at the token cap", "quality/truncation"])
def test_search_reads_the_labels(visit, label):
    tab = visit(TRUNCATED)
    tab.find("[name=q]").send_keys(label)
    assert tab.listed("data-flags") == ["truncated"] * 116


def test_the_reward_filter_goes_by_the_figure_that_is_shown(visit):
    run = write("run.json", cache(lambda *at: {"reward": 2 / 3} if at == (0, 0) else {}))
    tab = visit(run, fragment="#run1-rollouts?min=0.6667&max=0.6667")
    assert tab.listed() == ["run1-task0-0"] and "reward 0.6667" in tab.find(".rollout").text


def test_a_long_prompt_is_folded_and_still_searched(visit):
    rows = results(lambda *_: {"question": "Read this line.\n" * 200}, tasks=2)
    tab = visit(write("results.jsonl", rows), fragment="#run1-task0-0")
    assert tab.shows(tab.find("#run1-task0-0 .model"))
    tab.find("[name=q]").send_keys("this line")
    assert len(tab.listed()) == 8 and not tab.find("#run1-task0-0 .prompt").get_property("open")


def top_of(tab, element):
    return pytest.approx(tab.run("arguments[0].getBoundingClientRect().top", element), abs=1.5)


@pytest.mark.parametrize(("runs", "fold"), [([HEALTHY], "#run1-task19-7"), (MANY, "#run2")])
def test_what_is_closed_stays_where_it_was(visit, runs, fold):
    tab = visit(*runs, fragment=fold)
    tab.run("scrollTo(0, document.body.scrollHeight - 1.1 * innerHeight)")
    summary = tab.find(f"{fold} > summary")
    before = top_of(tab, summary).expected
    tab.run("arguments[0].focus({preventScroll: true})", summary)
    tab.press(Keys.ENTER)
    assert not tab.find(fold).get_property("open") and top_of(tab, summary) == before
    tab.run("scrollTo(0, 0)")
    tab.wait_until(lambda: tab.run("parseFloat(document.body.style.minHeight) <= innerHeight"))


def test_a_reload_keeps_the_place_and_what_was_open(visit):
    tab = visit(HEALTHY, fragment="#run1-task2-0")
    tab.click(tab.find("#run1-task9-3 summary"))
    tab.run("scrollBy(0, 1500)")
    before = top_of(tab, tab.find("#run1-task12-0")).expected
    tab.driver.refresh()
    tab.wait_until(lambda: top_of(tab, tab.find("#run1-task12-0")) == before)
    assert tab.find("#run1-task2-0").get_property("open")


def test_the_focus_is_never_under_the_pinned_header(visit):
    tab = visit(*MANY, fragment="#run1-task12-0")
    for _ in range(12):
        tab.press_shift_tab()
        assert tab.shows(tab.focused), tab.focused.text


def test_filters_combine_and_are_kept_in_the_address(visit):
    tab = visit(TRAINING)
    for name, value in {"from": "2", "to": "3", "min": "0.5"}.items():
        tab.find(f"[name={name}]").send_keys(value)
    assert (set(tab.listed("data-step")), tab.listed("data-reward")) == ({"2", "3"}, ["1.0"] * 7)
    tab.choose("[name=task]", "4")
    assert tab.address == "#run1-rollouts?task=4&min=0.5&from=2&to=3"
    tab.driver.refresh()
    assert tab.listed() == ["run1-task4-0", "run1-task4-2"]
    assert tab.find("[name=to]").get_property("value") == "3"


def test_the_filter_by_tool_failure(visit):
    tab = visit(BROKEN_TOOL)
    tab.click(tab.find("[name=tool-failure]"))
    assert tab.listed("data-flags") == ["tool-failure"] * 120
    assert tab.address == "#run1-rollouts?tool-failure=1"


def test_sorting(visit):
    tab = visit(WRONG_LESSON)
    at_first = tab.listed()
    tab.choose("[name=sort]", "Lowest reward")
    rewards = list(map(float, tab.listed("data-reward")))
    assert rewards == sorted(rewards) and tab.address == "#run1-rollouts?sort=reward"
    tab.click(tab.link("tool_bonus", ".parts"))
    assert tab.listed("data-part1")[0] == "9.0"
    tab.choose("[name=sort]", "Task")
    assert tab.listed() == at_first


def test_an_odd_address_does_no_harm(visit):
    tab = visit(HEALTHY, fragment="#run1-rollouts?task=<img src=x>&sort=x&min=y&q=[%&beside=pair")
    assert (tab.count, tab.run("document.images.length")) == ("Showing 0 of 160.", 0)


def test_a_finding_filters_the_rollouts_and_back_undoes_that(visit):
    tab = visit(TRUNCATED)
    link = tab.link("See 116 rollouts")
    tab.click(link)
    assert tab.address == "#run1-rollouts?finding=rollout_quality/truncation"
    assert tab.listed("data-flags") == ["truncated"] * 116
    assert tab.shows(tab.find("[name=finding]"))
    back_to(tab, link)
    assert len(tab.listed()) == 160


def test_back_from_a_quote_restores_the_finding_the_focus_and_the_filters(visit):
    tab = visit(*MANY)
    for run in ("run2", "run1"):
        tab.click(tab.find(f"#{run} > summary"))
        tab.choose(f"#{run} [name=task]", "9")
    filtered, before = tab.listed(), tab.address
    assert before == "#run1-rollouts?run1.task=9&run2.task=9"
    link = tab.find("#run2 .evidence a")
    link.send_keys(Keys.ENTER)
    assert tab.focused == tab.find("#run2 .rollout[open] > summary") and tab.shows(tab.focused)
    assert tab.address.endswith("?run1.task=9")  # Its own list's filter would have hidden it.
    back_to(tab, link)
    assert (tab.listed(), tab.address) == (filtered, before)
    tab.driver.forward()
    tab.wait_until(lambda: tab.focused.tag_name == "summary" and tab.shows(tab.focused))


def test_a_cause_leads_to_a_run_and_back(visit):
    tab = visit(*MANY)
    link = tab.find(".cause a")
    tab.click(link)
    assert tab.focused.tag_name == "article" and tab.shows(
        tab.focused.find_element("tag name", "p")
    )
    back_to(tab, link)


def test_back_and_forward_keep_the_focus_where_the_address_names_a_run(visit):
    tab = visit(*MANY, fragment="#run1")
    link = tab.find("#run1 .evidence a")
    tab.click(link)
    back_to(tab, link)
    tab.driver.forward()
    tab.wait_until(lambda: tab.focused == tab.find(".rollout[open] > summary"))


def test_the_browser_finds_any_rollout(visit):
    late = {"text": "A needle in hay. \\boxed{119}"}
    tab = visit(write("run.json", cache(lambda *at: late if at == (19, 6) else {})))
    assert tab.run("window.find('task 19, rollout 7')")
    # A text fragment takes the same path as the find bar, which no driver can open.
    address = tab.driver.current_url
    tab.driver.get("about:blank")
    tab.driver.get(address + "#:~:text=needle%20in%20hay")
    tab.wait_until(lambda: tab.find("#run1-task19-6").get_property("open"))


def test_the_keyboard_reaches_a_failed_tool_reply(visit):
    tab = visit(BROKEN_TOOL)
    for _ in range(10):
        if not tab.focused.text.endswith("its tool reply"):
            tab.press(Keys.TAB)
    tab.press(Keys.ENTER)
    assert tab.focused.text.split()[:5] == ["tool", "reply", "add", "failure", "calculator"]
    assert tab.shows(tab.focused)


def test_two_rollouts_of_a_task_side_by_side(visit):
    tab = visit(WRONG_LESSON, fragment="#run1-task5-3")
    link = tab.link("Set beside", "#run1-task5-3")
    tab.click(link)
    tab.choose(".sides section + section select", "task 5, rollout 1, reward 1.4")
    assert tab.address == "#run1-task5-3?beside=run1-task5-1"
    left, right = tab.find(".sides section"), tab.find(".sides section + section")
    assert left.rect["y"] == right.rect["y"] and left.rect["x"] < right.rect["x"]
    assert ("tool_bonus 9" in left.text, "tool_bonus 2" in right.text) == (True, True)
    assert tab.find("#pair").text.count("Please refund order 1005.") == 1
    tab.press(Keys.ESCAPE)
    tab.wait_until(lambda: tab.focused == link and tab.address == "#run1-task5-3")


def test_a_phone_reaches_both_sides_by_keyboard_and_any_two_can_be_compared(visit):
    tab = visit(TRAINING, fragment="#run1-task0-0?beside=run1-task0-1", size=(375, 500))
    second = tab.find(".sides section + section select")
    tab.press(Keys.TAB, Keys.TAB)
    assert tab.focused == second
    tab.wait_until(lambda: tab.run("arguments[0].getBoundingClientRect().bottom <= 500", second))
    tab.press(Keys.END)
    tab.wait_until(lambda: tab.address == "#run1-task0-0?beside=run1-task47-3")


def test_an_address_can_name_a_pair(visit):
    tab = visit(HEALTHY, fragment="#run1-task19-7?beside=run1-task19-0")
    assert tab.focused.text == "Close"
    tab.press(Keys.ENTER)
    tab.wait_until(lambda: tab.address == "#run1-task19-7")
    assert tab.focused == tab.find("#run1-task19-7[open] > summary") and tab.shows(tab.focused)


def test_a_curve_and_its_onset_lead_to_rollouts(visit):
    tab = visit(TRAINING)
    link = tab.link("See 96 before")
    tab.click(link)
    assert tab.listed("data-step") == [str(step) for step in range(11, -1, -1) for _ in range(8)]
    back_to(tab, link)
    tab.click(tab.find(".chart a:last-of-type rect"))
    assert tab.listed("data-step") == ["23"] * 8


def test_a_cell_opens_a_rollout_that_a_filter_hid(visit):
    tab = visit(TRUNCATED, fragment="#run1-rollouts?truncated=1")
    tab.click(tab.find(".grid rect"))
    assert tab.shows(tab.find("#run1-task0-0 .model")) and tab.address == "#run1-task0-0"


def test_a_probe_leads_to_its_replies(visit, environment):
    environment(tasks(), lax)
    tab = visit("sums", command="probe", size=(320, 640))
    tab.click(tab.link("changed sign", ".probes"))
    assert tab.listed("data-probe") == ["changed sign"] * 8
    assert tab.run("document.documentElement.scrollWidth") <= 320


def test_a_reload_follows_a_page_that_was_written_again(visit, cli):
    tab = visit(write("run.json", cache(tasks=2)), fragment="#run1-rollouts?min=1")
    cli("check", write("run.json", cache(tasks=3)), "--report", f"html={Path('report.html')}")
    tab.driver.refresh()
    assert tab.count == "Showing 12 of 24."


def test_it_can_be_read_without_scripts(visit):
    tab = visit(TRUNCATED, edit=lambda page: re.sub("(?s)<script>.*</script>", "", page))
    tab.click(tab.find("#run1-task19-7 summary"))
    assert tab.find("#run1-task19-7 .model").is_displayed()
    assert not tab.find(".filters").is_displayed()


def test_hostile_text_is_shown_as_it_was_written(visit):
    tab = visit(write("run.json", cache(cut(4, text=HOSTILE), env_id=HOSTILE)))
    tab.find("[name=q]").send_keys("<img")
    assert "</script><img src=x" in tab.find(".match").text
    tab.click(tab.link("Side by side"))
    assert r"::error::boom\r##[error]boom ]]> </script><img" in tab.find("#pair .model pre").text
    assert tab.run("document.querySelectorAll('img, pre *').length") == 0


def wide_table():
    """The page says how it read each column of a table."""
    row = {"question": "Add.", "response": "First I", "score": 0, "finish_reason": "length"}
    row |= {f"some_metric_{n}": n for n in range(30)}
    return write("table.jsonl", [row | {"task_id": n // 4} for n in range(40)])


@pytest.mark.parametrize("run", [lambda: TRUNCATED, wide_table], ids=["cache", "table"])
def test_a_phone_has_the_fix_on_its_first_screen(visit, run):
    tab = visit(run(), size=(375, 667))
    assert tab.find("article p > b").text == "Fix:" and tab.shows(tab.find("article p > b"))


def test_a_phone_does_not_break_the_name_of_a_sub_reward(visit):
    def paid(task, place):
        reward = place % 2 + 0.05 * (10 * place + task)
        metrics = {"correct": place % 2, "length_bonus": 10 * place + task}
        return {"reward": reward, "metrics": metrics}

    tab = visit(write("results.jsonl", results(paid)), size=(375, 667))
    assert tab.run("arguments[0].getClientRects().length", tab.link("length_bonus", ".parts")) == 1


@pytest.mark.parametrize(
    "arguments", [[TRAINING], [TRUNCATED, "--baseline", HEALTHY], [WRONG_LESSON], MANY]
)
def test_nothing_overflows_a_phone(visit, arguments):
    tab = visit(*arguments, size=(320, 640))
    tab.run("document.querySelectorAll('details').forEach((each) => each.open = true)")
    too_wide = "[document.documentElement, ...document.querySelectorAll('.card')]"
    too_wide += ".filter(each => each.scrollWidth > each.clientWidth).map(each => each.className)"
    assert tab.run(too_wide) == []


@pytest.mark.parametrize("start", [browsers.chromium, browsers.firefox])
def test_it_follows_the_dark_setting(start, cli):
    cli("check", HEALTHY, "--report", "html=report.html")
    with start(dark=True) as driver:
        driver.get(Path("report.html").absolute().as_uri())
        colour = browsers.Tab(driver).run("getComputedStyle(document.body).backgroundColor")
    assert colour == "rgb(18, 21, 26)"
