"""Points editable installs at the workspace that Python runs in.

ralph puts this file on PYTHONPATH. An editable install names the folder that it
was made from: the user's checkout, or another workspace. A check would then
judge that folder's code, and not the work.
"""
import os
import re
import sys


def _redirect():
    workspace, pool, *checkouts = os.environ["RALPH_IMPORTS"].split("\n")
    others = [re.escape(c) for c in checkouts] + [re.escape(os.path.realpath(pool)) + r"/ralph-\d+"]
    elsewhere = re.compile("(?:%s)(?=/|$)" % "|".join(others))
    installed = tuple({os.path.realpath(p) + "/" for p in (sys.prefix, sys.base_prefix)})

    def move(value):
        if isinstance(value, dict):
            value.update({key: move(inner) for key, inner in value.items()})
        elif isinstance(value, list):
            value[:] = map(move, value)
        elif isinstance(value, str) and os.path.isabs(value):
            real = os.path.realpath(value)
            found = elsewhere.match(real)
            if found and "site-packages" not in real and not (real + "/").startswith(installed):
                return workspace + real[found.end():]
        return value

    move(sys.path)
    # A finder keeps its folders in its module, its class or itself.
    finders = [f for f in sys.meta_path if "editable" in getattr(f, "__module__", "")]
    for holder in finders + [sys.modules.get(f.__module__) for f in finders]:
        for name, value in list(getattr(holder, "__dict__", {}).items()):
            if not name.startswith("__") and isinstance(value, (dict, list)):
                move(value)


def _run_the_hidden_one():
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [p for p in sys.path if p != here])
    if spec:
        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


if "RALPH_IMPORTS" in os.environ:
    _redirect()
_run_the_hidden_one()
