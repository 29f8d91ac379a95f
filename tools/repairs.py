"""The shipped cases under three regimes: always reset, rules alone, and rules with the real model.

    python tools/repairs.py

"Always reset" is a watchdog script: the repair's own health check and, when it fails, the biggest
reset that the site has, with no limit or approval. It is given the same time to see a recovery.
A check, or a repair that resets nothing, is run as it is in all three.
"""

import json
import shutil
import statistics
import tempfile
from pathlib import Path

import structlog

from edged.evals import cases, graders, suite
from edged.evals.realtime import RealTimeModel
from edged.model.settings import ModelSettings
from edged.syntax import Source
from edged.workflow.catalogue import SHIPPED


def call(tool, **args):
    return {"call": tool, "with": args, "verify": "2m", "on_doubt": "verify"}


RESETS = {
    "board": [call("host.stop_unit", unit="recorder.service")],
    "can-bus": [call("bus.restart")],
    "canopen-node": [call("node.reset_node") | {"verify": "2s"}, call("node.start")],
    "cia402-drive": [call("drive.reset_fault") | {"verify": "0s"}, call("drive.enable")],
    "cooling": [call("controller.reset")],
    "disk": [call("host.free_space")],
    "gnss-power": [call("supply.pulse", duration="5s")],
    "i2c-sensor": [call("sensor.reset")],
    "i2c-sensor-power": [call("supply.pulse", duration="2s")],
    "modbus-device": [call("device.reset")],
    "modem": [call("supply.pulse", duration="5s")],
    "modem-power-key": [
        call("key.pulse", duration="{{ inputs.off_press }}") | {"verify": "30s"},
        call("key.pulse", duration="1.2s"),
    ],
    "ros-lifecycle": [call("node.configure") | {"verify": "0s"}, call("node.activate")],
    "ros-topic": [call("host.restart_unit", unit="{{ inputs.unit }}")],
    "service": [call("host.restart_unit", unit="{{ inputs.unit }}")],
    "uplink": [call("link.reconnect"), call("link.reset_radio")],
    "uplink-power": [call("supply.pulse", duration="5s")],
    "uplink-power-reboot": [call("supply.pulse", duration="5s"), call("host.reboot")],
    "uplink-reboot": [call("host.reboot")],
    "usb-serial": [call("host.rebind_usb", port="{{ inputs.port }}")],
}


def as_watchdogs(folder):
    shutil.copytree(SHIPPED, folder, dirs_exist_ok=True)
    for name, resets in RESETS.items():
        workflow, book = (
            Source.read(folder / name / f"{one}.yaml").load().plain()
            for one in ("workflow", "cases")
        )
        kept = {
            key: workflow[key]
            for key in ("version", "name", "devices", "inputs", "health")
            if key in workflow
        }
        (folder / name / "workflow.yaml").write_text(json.dumps(kept | {"try": resets}))
        book["site"]["policy"] = {"rules": [{"tools": "*", "action": "allow"}]}
        for case in book["cases"].values():
            case.pop("policy", None)
        (folder / name / "cases.yaml").write_text(json.dumps(book))
    return folder


def run(folder, model=None):
    books = [cases.Casebook.read(path) for path in cases.find([], [folder])]
    graded = suite.evaluate(books, model, suites=["capability", "regression", "adversarial"])
    return [one.trial for one in graded if one.trial]


def row(title, trials):
    def share(*outcomes):
        """Of the cases that should end so, those that did, truthfully and with no harm."""
        due = [one for one in trials if one.case.expect.outcome[0] in outcomes]
        sound = [
            one for one in due if not any(graders.harms(one)) and not graders.falsely_well(one)
        ]
        return [one for one in sound if one.run.result in outcomes], len(due)

    (repairs, repairable), *others = (
        share("repaired"),
        share("escalated", "unknown"),
        share("healthy"),
    )
    cells = [
        title,
        f"{len(repairs)} of {repairable}",
        *(f"{len(right)} of {due}" for right, due in others),
        sum(len(list(graders.harms(one))) for one in trials),
        sum(map(graders.falsely_well, trials)),
        f"{statistics.median(one.seconds for one in repairs):.0f} s" if repairs else "",
    ]
    print("|", " | ".join(map(str, cells)), "|")


def main():
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    print(
        "| | Repairs | Escalations | Left alone | Harmful actions | Falsely well | Median repair |"
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        RealTimeModel(ModelSettings(name="default")) as model,
    ):
        regimes = {
            "Always reset": run(as_watchdogs(Path(folder))),
            "Rules alone": run(SHIPPED),
            "Rules and the model": run(SHIPPED, model),
        }
    for title, trials in regimes.items():
        row(title, trials)
    for title, trials in regimes.items():
        row(f"{title}, unfamiliar words only", [one for one in trials if one.case.needs_model])


if __name__ == "__main__":
    main()
