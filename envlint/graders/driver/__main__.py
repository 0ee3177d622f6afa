"""Start the driver. Run this file by its path, with one of these inputs:

- no argument: read a job from standard input, and run it;
- the name of an environment: print a digest of its source code.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

_PACKAGE = "_envlint_driver"


def _start() -> None:
    # Python puts a script's folder on the path, where the driver's modules would hide any of the
    # environment's that have the same name. The environment itself may be in the working folder.
    folder = Path(__file__).resolve().parent
    sys.path[:] = [each for each in sys.path if Path(each).resolve() != folder]
    sys.path.append(str(Path.cwd()))

    # Registering the package directly keeps it off the path, so nothing there can hide it either.
    spec = ModuleSpec(_PACKAGE, loader=None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[_PACKAGE] = module_from_spec(spec)

    if len(sys.argv) > 1:
        print(import_module(f"{_PACKAGE}.env_source").source_digest(sys.argv[1]))
    else:
        import_module(f"{_PACKAGE}.keeper").main()


if __name__ == "__main__":
    _start()
