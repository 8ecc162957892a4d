"""Sets the toolkit up when a client of it is imported. Every Python in the environment runs this
file as it starts, so it imports nothing until then."""

import sys


class ToolkitFinder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        # Their submodules, since many programs ask whether torch_npu exists and never import it.
        if name.startswith(("torch_npu.", "asnumpy.")):
            import foothill

            foothill.activate()
        elif name == "acl":
            from importlib.machinery import PathFinder

            import foothill

            if not PathFinder.find_spec(name):
                foothill.activate()


sys.meta_path.insert(0, ToolkitFinder)
