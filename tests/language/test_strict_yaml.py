import pytest

from envlint.errors import EnvlintError
from envlint.language.yaml_files import parse_yaml


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-3", 0.001),
        ("1.0e3", 1000.0),
        ("010", 10),
        (".5", 0.5),
        ("off", "off"),
        ("no", "no"),
        ("True", True),
        ("~", None),
        ("1:30", "1:30"),
        ("2026-13-45", "2026-13-45"),
        (".nan", ".nan"),
        ("'1'", "1"),
        ("!!str 1", "1"),
        ("two words  # and a comment", "two words"),
    ],
)
def test_scalars_follow_yaml_1_2(text, value):
    assert parse_yaml(f"on: {text}", "f") == {"on": value}


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("a: 1\nb: 2\na: 3", "f:3: duplicate key 'a', first set on line 1"),
        ("a: &x {b: 1}\nc:\n  <<: *x", "f:3: YAML 1.2 has no merge key"),
        ("a: 1\n---\nb: 2", "f:2: a second document"),
        ("a: !!python/object/apply:os.getcwd []", "f:1: a leading ! starts a YAML tag"),
        ("a:\n\tb: 1", "f:2: not valid YAML"),
        ("a: &x [*x]", "f:1: a leading * names a YAML anchor"),
        ("a: 1\n<<<<<<< HEAD\nb: 2", "f:2: the file has merge-conflict markers"),
        (
            "a:\xa01\nb: 2",
            (
                "f:2: not valid YAML: mapping values are not allowed in this context; there "
                "is a no-break"
            ),
        ),
        ("version https://git-lfs.github.com/spec/v1\nsize 1", "f:1: this is a Git LFS pointer"),
        ("a: \x00", "f: not valid YAML"),
    ],
)
def test_refusals(text, error):
    with pytest.raises(EnvlintError) as raised:
        parse_yaml(text, "f")
    assert str(raised.value).startswith(error)
