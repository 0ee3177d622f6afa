"""A table of tasks, as `--data` names it."""

import pytest

from envlint.errors import EnvlintError
from envlint.readers.datasets import open_dataset
from tests.support import write


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("state.json", "[]"),
        ("state.json", '{"_data_files": ["data.arrow"]}'),
        ("dataset_dict.json", '{"splits": null}'),
    ],
)
def test_a_folder_whose_index_has_another_shape_is_refused(name, content):
    write(f"saved/{name}", content)
    with pytest.raises(EnvlintError, match="a folder that `datasets` saved"), open_dataset("saved"):
        pass
