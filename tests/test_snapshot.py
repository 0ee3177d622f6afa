from tests import snapshot


def test_every_run_has_the_findings_that_were_reviewed():
    expected = snapshot.FILE.read_text(encoding="utf-8")
    assert snapshot.current() == expected, "if the change is right, run `make snapshot`"
