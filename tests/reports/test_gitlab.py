from tests.reports.ci_cases import one_of_everything, remarks_on_everything
from tests.support import cache, cut, write


def test_every_item_has_what_gitlab_requires(cli):
    one_of_everything()
    result = cli("check", ".", "--format", "gitlab")
    assert result.out.startswith("[")
    for item in result.json:
        assert item.keys() == {"description", "check_name", "fingerprint", "severity", "location"}
        assert item["description"]
        assert not item["location"]["path"].startswith(("./", "/"))
        assert item["location"]["lines"]["begin"] >= 1
    assert len({item["fingerprint"] for item in result.json}) == len(result.json)


def test_nothing_is_passed_over(cli):
    one_of_everything()
    items = cli("check", "--format", "gitlab").json
    shown = {(i["severity"], i["check_name"], i["location"]["path"]) for i in items}
    assert shown >= remarks_on_everything("critical", "minor", "info")


def test_a_regenerated_run_with_the_same_fault_is_not_a_new_issue(cli):
    before, after = (
        cli("check", write("rollouts.json", cache(cut(count))), "--format", "gitlab").json[0]
        for count in (4, 5)
    )
    assert before["description"] != after["description"]
    assert before["fingerprint"] == after["fingerprint"]
