import sys

from envlint.engine import workers


def test_windows_gets_no_more_workers_than_it_can_wait_on(monkeypatch):
    """The standard library refuses more wherever `sys.platform` says so."""
    with workers.process_pool(1):  # What it imports must not take this machine for Windows.
        pass
    monkeypatch.setattr(sys, "platform", "win32")
    with workers.process_pool(128) as (_, count):
        assert count == 61
