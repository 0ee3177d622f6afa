"""Put the compiled rules and defaults in the wheel. envlint/precompiled.py says why."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Precompile(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.folder = tempfile.TemporaryDirectory()
        if version != "editable":
            sys.dont_write_bytecode = True
            sys.path.insert(0, self.root)
            _precompile(Path(self.folder.name))
            build_data["force_include"][self.folder.name] = "envlint/bundled/compiled"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()


def _precompile(folder: Path) -> None:
    from envlint.facts.document import document_schema
    from envlint.language.yaml_files import bundled_defaults
    from envlint.paths import BUNDLED
    from envlint.policy.catalogue import built_in
    from envlint.policy.layers import preset
    from envlint.policy.wording import sentences
    from envlint.precompiled import save
    from envlint.readers.fields import bundled_mapping, bundled_names

    save(folder, built_in)
    save(folder, document_schema)
    for file in BUNDLED.glob("policies/*.yaml"):
        save(folder, preset, file.stem)
    for file in BUNDLED.glob("policies/defaults/*.yaml"):
        save(folder, bundled_defaults, file.stem)
    for name in bundled_names():
        save(folder, bundled_mapping, name)
    for section in ("success", "teaches", "more_of", "apart", "apart.what", "apart.bound"):
        save(folder, sentences, section)
