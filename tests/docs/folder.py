"""The folder that a reader would have after saving a page's examples."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from click.testing import CliRunner
from ruamel.yaml import YAML

from edged.cli import cli
from edged.desk.plan import Plan
from tests.support.daemon import edged

STOCK = Path(__file__).with_name("stock")
SITE = "edged.yaml"

_ADDED_TO = ("devices", "checks", "workflows", "inputs", "state", "cases")
_REQUIRED = {
    "uart": {"port": "/dev/ttyEXAMPLE"},
    "gpio": {"line": "EXAMPLE"},
    "i2c": {"bus": 9, "address": 0x10},
    "can": {"interface": "can9"},
    "modbus": {"host": "127.0.0.1"},
}
_yaml = YAML()
_yaml.preserve_quotes = True
_yaml.width = 10_000


class Folder:
    def __init__(self, path):
        self.path = path
        self._workflow = self._cases = None
        shutil.copytree(STOCK, path, dirs_exist_ok=True)

    def save(self, block):
        target = self.path / block.file
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(block.text)
        if block.file.endswith("cases.yaml"):
            self._cases = block.file
        elif re.search(r"^(try|nodes):", block.text, re.MULTILINE) and block.language == "yaml":
            self._workflow = block.file

    def apply(self, block):
        """Put a fragment where it says that it goes."""
        if block.setting == "pyproject.toml":
            self._install(tomllib.loads(block.text)["project"]["entry-points"])
            return
        assert block.language == "yaml", f"{block.place}: show the whole file"
        keys = _yaml.load(block.text)
        if device := re.fullmatch(r"an? (\w+) device", block.setting):
            entry = {"adapter": device[1], **_REQUIRED.get(device[1], {}), **keys}
            self._merge(SITE, {"devices": {f"example_{device[1]}": entry}})
        elif block.setting == "a workflow":
            self._merge(self._workflow or self._stock_workflow(), keys)
        else:
            name = self._cases if block.setting == "a cases file" else block.setting
            assert name, f"{block.place}: the page has no whole cases file"
            assert (self.path / name).exists(), f"{block.place}: the page has no '{name}'"
            self._merge(name, keys)

    def check(self, place, site=SITE):
        done = CliRunner().invoke(cli, ["check", "-c", str(self.path / site)])
        assert done.exit_code == 0, f"{place}: {done.exception}"

    def check_deploy(self, folder, place):
        """Each board's site file, with its values."""
        plan = Plan.read(folder)
        for board in plan.select([], []):
            (site := folder / f"{board}.yaml").write_bytes(plan.files_for(board)[SITE].content)
            self.check(place, site)

    def evaluate(self, place):
        done = edged("eval", "--crash", cwd=self.path)
        assert done.returncode == 0, f"{place}: {done.stdout}{done.stderr}"

    def run(self, block):
        runner = ["-m", "pytest", "-q"] if block.file.startswith("test_") else []
        done = subprocess.run(
            [sys.executable, *runner, block.file],
            cwd=self.path,
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert done.returncode == 0, f"{block.place}: {done.stdout}{done.stderr}"

    def _merge(self, name, keys):
        whole = _yaml.load(self.path / name) if (self.path / name).exists() else {}
        if "nodes" in keys:
            whole.pop("try", None)
            whole["start"] = next(iter(keys["nodes"]))
        for key, value in keys.items():
            whole[key] = {**whole.get(key, {}), **value} if key in _ADDED_TO else value
        _yaml.dump(whole, self.path / name)

    def _stock_workflow(self):
        devices = _yaml.load(self.path / SITE)["devices"]
        roles = {name: one.get("profile", one["adapter"]) for name, one in devices.items()}
        workflow = {"version": 1, "name": "example", "devices": roles}
        self._merge("example.yaml", workflow | {"nodes": {"finish": {"end": "done"}}})
        self._merge(SITE, {"workflows": {"example": {}}})
        return "example.yaml"

    def _install(self, groups):
        (package := self.path / "example-1.dist-info").mkdir()
        (package / "METADATA").write_text("Name: example\nVersion: 1\n")
        (package / "entry_points.txt").write_text(
            "".join(
                f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
                for group, points in groups.items()
            )
        )
