"""Mistakes in a check are named with their line, and what a check implies is no more than it needs."""

import re

import pytest

from edged.core.errors import Invalid
from tests.support.checks import load

MISTAKES = {
    "{proces: job}": "did you mean 'process'",
    "{process: job, http: 'http://a/'}": "has both 'process' and 'http'; put the second in a check with 'of: c'",
    "{process: job, newer_than: 5m}": "'newer_than' goes in a check with 'file'",
    "{newer_than: 5m}": "'c' is a check with no target",
    "{disk: /}": "nothing to test; give it a key such as 'below: 90%'",
    "{restart: job}": "nothing to test",
    "job": "expected 'key: value' pairs",
    "{process: }": "expected text",
    "{disk: /, below: 90}": "expected a share such as 90% or a size such as 200MB, found '90'",
    "{disk: /, below: '90,5%'}": "write a decimal point",
    "{disk: /, below: 190%}": "a share is at most 100%",
    "{file: /a, size: 10m}": "expected a size such as 200MB, found '10m'",
    "{file: /a, newer_than: 10}": "expected a time such as 10m",
    "{file: /a, mode: 999}": "not a file mode",
    "{file: /a, checksum: abc}": "expected a SHA-256",
    "{file: /a, contains: '('}": "not a valid pattern",
    "{file: /a, changed: colour}": "'colour' is not valid here",
    "{file: /a, ignore: x}": "'ignore' goes with 'match'",
    "{file: /a, exists: false, size: 1}": "nothing else to test",
    "{file: /a, changed: size, newer_than: 1m, run: /bin/x}": "cannot have other tests",
    "{file: /a, changed: size, run: /bin/x, reboot: true}": "only one action",
    "{process: job, changed: pid, restart: job}": "for ever",
    "{process: job, above: 1}": "'value' must say which reading",
    "{process: job, cpu: {under: 1}}": "unknown key 'under'",
    "{process: job, restart: true}": "name the unit, or give a command",
    "{process: job, restart: restart.sh}": "as ./restart.sh",
    "{process: job, restart: job, start: /bin/x}": "either 'restart', or 'start' and 'stop'",
    "{process: job, start: job.service}": "write 'restart: job.service'",
    "{process: job, start: /bin/x > /dev/null}": "no shell runs this, so '>' would not work",
    '{process: job, start: "/bin/x \'a"}': "a quote is not closed",
    "{process: job, limit: 1 per 1h}": "'limit' is for",
    "{process: job, restart: job, limit: often}": "is not a limit",
    "{process: job, restart: job, verify: soon}": "is not a duration",
    "{process: job, every: 0}": "at least 50ms",
    "{process: job, needs: other}": "no workflow or check of that name",
    "{of: c}": "'of' must name a check above this one",
    "{of: fine, restart: job}": "fails only when 'fine' does",
    "{process: /usr/bin/job}": "give only the program's name",
    "{process: python3 job.py}": "use 'matching'",
    "{file: /var/log/*.log}": "is not expanded",
    "{process: job, restart: yes}": "write true, false or the unit's name",
    "{process: job, run: /sbin/shutdown -r +5}": "write 'reboot: true'",
    "{file: /a, match: x, run: /bin/x, fail: 3}": "'fail' would have no effect",
    "{matching: '('}": "not a valid pattern",
    "{http: example.org}": "must start with http:// or https://",
    "{http: 'http://me:secret@a/'}": "cannot hold a login",
    "{tcp: broker}": "not an address such as",
    "{tcp: 99999}": "not an address such as",
    "{tcp: 53, protocol: dns}": "cannot be tested with 'tcp'",
    "{tcp: 1, send: €}": "each character must be one byte",
    "{certificate: 'https://a/'}": "not a URL",
    "{clock: no}": "write 'clock: synchronized'",
    "{call: tank.read}": "no device 'tank'",
    "{call: host.memory, below: 5}": "'value' names a key",
    "{call: host.memory, value: percnt, below: 5}": "did you mean 'percent'",
    "{process: job, try: {call: relay.pulse}}": "no device 'relay'",
}


@pytest.mark.parametrize("check", MISTAKES)
def test_a_mistake_is_named_with_its_line(tmp_path, check):
    with pytest.raises(Invalid, match=re.escape(MISTAKES[check])) as caught:
        load(tmp_path, f"fine: {{load: 1}}\nc: {check}")
    assert caught.value.message.startswith(f"{tmp_path}/edged.yaml:4: ")


@pytest.mark.parametrize(
    ("checks", "more", "message"),
    [
        ("c: {load: 1}", "workflows: {c: {graph: board}}", "also the name of a workflow"),
        ("c: {load: 1}", "check_defaults: {restart: a}", "unknown key 'restart'"),
        ("c: {load: 1}", "devices: {host: {adapter: gpio, line: A}}", "rename this device"),
        (
            "c: {load: 1, reboot: true}",
            "devices: {h: {adapter: host, reboot: false}}",
            "has 'reboot: false'",
        ),
        ("unit: {load: 1, start: /bin/x}", "", "'restart_unit', which is taken"),
        ("a-b: {program: /bin/x}\na_b: {program: /bin/y}", "", "'check_a_b', which is taken"),
        (
            "c: {ping: a}",
            "devices: {host: {adapter: host, commands: {ping: {effect: read, run: [ping]}}}}",
            "rename the command",
        ),
        (
            "a: {load: 1, restart: x, limit: 1 per 1h}\nb: {load: 2, restart: x, limit: 2 per 1h}",
            "",
            "'a' does the same",
        ),
    ],
)
def test_a_clash_is_refused(tmp_path, checks, more, message):
    with pytest.raises(Invalid, match=message):
        load(tmp_path, checks, more)


@pytest.mark.parametrize("size", ["1500kB", "1.5 MB", "1.5M", "1.5mb", "1500000", "1500000 B"])
def test_a_size_means_the_same_however_it_is_typed(tmp_path, size):
    _, workflows = load(tmp_path, f"c: {{file: /a, size: {size}}}")
    assert workflows["c"].health.checks[0].test.source == "result.exists and result.size <= 1500000"


def test_the_host_may_touch_only_what_the_checks_and_its_own_keys_name(tmp_path):
    checks = """
    a: {http: 'http://localhost/health', restart: a}
    b: {file: /etc/b.conf, contains: x}
    c: {tcp: 6379, protocol: redis}
    """
    site, _ = load(tmp_path, checks, "devices: {board: {adapter: host, units: own.service}}")
    assert list(site.devices) == ["board"]
    host = site.devices["board"]
    assert host.tools["restart_unit"].spec.args["unit"]["enum"] == ["own.service", "a.service"]
    assert "reboot" not in host.tools
    for tool, args in (
        ("http", {"url": "http://localhost/relay?turn=on"}),
        ("new_lines", {"path": "/etc/shadow"}),
        ("content", {"path": "/etc/shadow"}),
        ("connect", {"to": "6379", "send": "FLUSHALL\r\n"}),
    ):
        with pytest.raises(Invalid, match="is not listed"):
            host.validate(tool, args)

    def action(tool, unit, workflow="a", **how):
        judge, spec = site.spec.policy.judge, host.tools[tool].spec
        return judge(f"board.{tool}", spec, {"unit": unit}, workflow=workflow, **how).action

    assert action("restart_unit", "a.service") == "allow"
    assert action("restart_unit", "a.service", model_chosen=True) == "ask"
    assert action("restart_unit", "a.service", "another") == "ask"
    assert action("restart_unit", "own.service") == action("stop_unit", "a.service") == "ask"


def test_a_reboot_takes_the_limit_of_a_check_that_does_nothing_else(tmp_path):
    checks = "a: {load: 1, restart: a, reboot: true, limit: 9 per 1h}\nb: {load: 2, reboot: true, limit: 1 per 1d}"
    rules = load(tmp_path, checks)[0].spec.policy.defaults
    assert [str(one.limit) for one in (*rules["a"], *rules["b"])] == [
        "9 per 1h",
        "1 per 1d",
        "1 per 1d",
    ]
