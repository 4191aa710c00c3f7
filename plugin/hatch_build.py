"""Makes sure that no package is built without the panel, whose bundle git does not hold."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PanelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable" or Path(self.root, "loupe_superset/static/loupe.js").is_file():
            return
        npm = shutil.which("npm")
        if npm is None:
            raise SystemExit(
                "Loupe's panel is not built, and there is no npm to build it. "
                "Install Node.js 20.19 or later, or install the wheel that `make wheel` builds, which needs no Node."
            )
        subprocess.run([npm, "ci", "--include=dev", "--loglevel=error"], cwd=self.root, check=True)
        subprocess.run([npm, "run", "build"], cwd=self.root, check=True)
