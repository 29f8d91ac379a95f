"""Who may do what: every operation, for every kind of caller. Each transport's test runs it all."""

import grp
import os
import shutil

from tests.golden.scenario import SITE, USER
from tests.support.daemon import wait_for

CALLERS = {
    "default approver": "",
    "approver by name": f"  approvers: {{users: [{USER}]}}",
    "approver by group": f"  approvers: {{groups: [{grp.getgrgid(os.getegid()).gr_name}]}}",
    "other user": "  approvers: {users: [nobody]}",
    "ros": "ros: {workflows: [tour, relight, dose, latch, count]}",
    "ros approver": "ros: {workflows: [tour, relight, dose, latch, count], approve: true}",
}
"""What the site file must say to make the test's own process such a caller."""

EVERYONE = set(CALLERS)
USERS = {one for one in CALLERS if not one.startswith("ros")}
ANY_APPROVER = {one for one in CALLERS if "approver" in one}
LOCAL_APPROVERS = ANY_APPROVER & USERS

# Operation, its parameters, who may, and the error that is due even then.
TABLE = [
    ("run", lambda a: {"workflow": "count"}, EVERYONE, None),
    ("run", lambda a: {"workflow": "private"}, USERS, None),
    ("run", lambda a: {"workflow": "count", "thread": "t"}, USERS, None),
    ("run", lambda a: {"workflow": "count", "dry_run": True}, USERS, None),
    ("show", lambda a: {"run": a.run("count")}, EVERYONE, None),
    ("show", lambda a: {"run": a.run("private")}, USERS, None),
    ("follow", lambda a: {"run": a.run("count")}, USERS, None),  # over ROS it is a topic
    ("cancel", lambda a: {"run": a.own_run("latch")}, EVERYONE, None),
    ("cancel", lambda a: {"run": a.watch_run()}, ANY_APPROVER, None),
    ("cancel", lambda a: {"run": a.run("private")}, USERS, None),
    *((name, lambda a: {}, USERS, None) for name in ("status", "tools", "runs", "incidents")),
    *((name, lambda a: {}, USERS, None) for name in ("approvals", "cases", "audit", "audit.verify")),
    *((name, lambda a: {"run": a.run("count")}, USERS, None) for name in ("history", "shape")),
    ("call", lambda a: {"tool": "pump.level"}, USERS, None),
    ("do", lambda a: {"text": "prime the pump"}, USERS, "needs a model"),
    ("search", lambda a: {"text": "pump"}, USERS, "has no 'search'"),
    ("fork", lambda a: {"run": a.run("count")}, USERS, None),
    ("fork", lambda a: {"run": a.run("count"), "live": True}, LOCAL_APPROVERS, None),
    ("thread.copy", lambda a: {"thread": a.thread(), "to": "u"}, USERS, None),
    *((name, lambda a: {"approval": a.wait("latch")}, ANY_APPROVER, None) for name in ("approve", "deny")),
    *((name, lambda a: {"approval": a.wait("private")}, LOCAL_APPROVERS, None) for name in ("approve", "deny")),
    ("answer", lambda a: {"question": a.wait("tour"), "value": True}, ANY_APPROVER, None),
    ("answer", lambda a: {"question": a.wait("rest", break_before=["rest"])}, LOCAL_APPROVERS, None),
    ("resolve", lambda a: {"run": a.run("dose"), "happened": True}, ANY_APPROVER, None),
    ("resolve", lambda a: {"run": a.run("private"), "happened": True}, LOCAL_APPROVERS, "no call in doubt"),
    ("confirm", lambda a: {"run": a.run("tour")}, LOCAL_APPROVERS, None),
    ("forget", lambda a: {"case": "none"}, LOCAL_APPROVERS, "no case"),
    *((name, lambda a: {"tool": "relay.read"}, LOCAL_APPROVERS, None) for name in ("rearm", "disable", "enable")),
    ("maintenance", lambda a: {"on": False}, LOCAL_APPROVERS, None),
    ("reload", lambda a: {}, LOCAL_APPROVERS, None),
    *((name, lambda a: {}, USERS, None) for name in ("why", "config.history", "keys")),
    *((name, lambda a: {}, LOCAL_APPROVERS, None) for name in ("config.diff", "keys.rotate")),
    ("config.rollback", lambda a: {}, LOCAL_APPROVERS, "no other version"),
    ("config.deploy", lambda a: {"name": "a", "serial": 1, "bundle": "", "within": 2, "settle": 1}, set(), None),
    ("keys.revoke", lambda a: {"key": "nobody"}, LOCAL_APPROVERS, "is no fingerprint"),
    ("tell", lambda a: {}, LOCAL_APPROVERS, "no 'notify'"),
    ("simulate", lambda a: {}, LOCAL_APPROVERS, None),
    ("acknowledge", lambda a: {}, LOCAL_APPROVERS, "no lost store"),
    ("backup", lambda a: {"path": str(a.folder / "copy.db")}, LOCAL_APPROVERS, None),
    *((name, lambda a: {"thread": a.thread()}, LOCAL_APPROVERS, None) for name in ("thread.prune", "thread.delete")),
]  # fmt: skip

REFUSALS = ("not an approver", "over ROS", "exposed to ROS", "not offered", "only a signed bundle")


class Arrangements:
    """Makes what a row needs, through the socket's operations that are open to every user."""

    def __init__(self, daemon, call):
        self.folder, self._daemon, self._call = daemon.site.parent, daemon, call

    def run(self, workflow, **params):
        return self._daemon.settle(self._daemon.ask("run", workflow=workflow, **params))["id"]

    def own_run(self, workflow):
        return self._daemon.settle(self._call("run", {"workflow": workflow}))["id"]

    def watch_run(self):
        return wait_for(lambda: self._daemon.ask("runs", workflow="relight"))[0]["id"]

    def wait(self, workflow, **params):
        return self._daemon.ask("show", run=self.run(workflow, **params))["waiting"][0]["id"]

    def thread(self):
        self.run("count", thread="t")
        return "t"


def site_for(caller, folder):
    shutil.copytree(SITE, folder, dirs_exist_ok=True)
    text = (site := folder / "edged.yaml").read_text()
    text = text.replace("devices:\n", "devices:\n  host: {adapter: host, simulated: {log: ''}}\n")
    text = text.replace("workflows: {", "workflows: {private: {graph: latch}, ")
    site.write_text(text.replace("state: {lit: true}", "state: {lit: false}") + CALLERS[caller])
    return site


def check_permissions(caller, daemon, call):
    """`call` gives an operation's result, or the message of its error as a string."""
    arrangements, found, wanted = Arrangements(daemon, call), [], []
    for name, params, who_may, error in TABLE:
        answer = call(name, params(arrangements))
        known = (one for one in (*REFUSALS, error) if one and one in answer)
        verdict = next(known, answer) if isinstance(answer, str) else "done"
        found.append((name, "forbidden" if verdict in REFUSALS else verdict))
        wanted.append((name, (error or "done") if caller in who_may else "forbidden"))
    assert found == wanted
