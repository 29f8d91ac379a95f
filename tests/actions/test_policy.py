import pytest

from edged.core.clock import Clock
from edged.core.errors import Invalid
from edged.devices.device import find_tool
from edged.site.site import Site
from tests.support.site import write_site


def judge(folder, rules, tool, args=None, **marks):
    site = Site.load(write_site(folder, policy=f"{{rules: [{rules}]}}"), Clock())
    return site.spec.policy.judge(
        tool, find_tool(site.devices, tool)[1], args or {}, **marks
    ).action


@pytest.mark.parametrize(
    ("rules", "tool", "args", "action"),
    [
        ("", "controller.temperature", {}, "allow"),
        ("", "controller.fan", {}, "ask"),
        ("{tools: controller.*, action: allow}", "controller.dose", {}, "allow"),
        ("{tools: controller.*, action: allow}", "controller.send", {}, "ask"),
        ("{tools: controller.send, action: allow}", "controller.send", {}, "allow"),
        ("{tools: '*', action: deny}", "controller.temperature", {}, "allow"),
        ("{tools: controller.temperature, action: deny}", "controller.temperature", {}, "deny"),
        (
            "{tools: controller.fan, action: deny}, {tools: '*', action: allow}",
            "controller.fan",
            {},
            "deny",
        ),
        (
            "{tools: controller.fan, args: {percent: {maximum: 60}}, action: allow}",
            "controller.fan",
            {"percent": 60},
            "allow",
        ),
        (
            "{tools: controller.fan, args: {percent: {maximum: 60}}, action: allow}",
            "controller.fan",
            {"percent": 61},
            "ask",
        ),
        (
            "{tools: controller.fan, args: {percent: [0, 50]}, action: allow}",
            "controller.fan",
            {"percent": 50},
            "allow",
        ),
        (
            "{tools: '*', args: {active: true}, action: allow}",
            "relay.write",
            {"active": False},
            "ask",
        ),
        (
            "{tools: '*', args: {active: true}, action: allow}",
            "controller.fan",
            {"percent": 1},
            "ask",
        ),
    ],
)
def test_the_first_rule_that_matches_decides(tmp_path, rules, tool, args, action):
    assert judge(tmp_path, rules, tool, args) == action


@pytest.mark.parametrize(("more", "action"), [("", "ask"), (", model: true", "allow")])
def test_a_write_that_a_model_chose_asks_unless_the_rule_trusts_it(tmp_path, more, action):
    assert (
        judge(tmp_path, f"{{tools: '*', action: allow{more}}}", "controller.fan", model_chosen=True)
        == action
    )


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (
            "rules: [{tools: controller.dos, action: deny}]",
            "has no tool 'dos'; did you mean 'dose'",
        ),
        (
            "rules: [{tools: controler.*, action: deny}]",
            "no device 'controler'; did you mean 'controller'",
        ),
        ("rules: [{tools: '*.dos', action: deny}]", "matches no write"),
        ("rules: [{tools: controller.fan, args: {pct: 1}, action: deny}]", "no argument 'pct'"),
        ("rules: [{tools: relay.write, args: {active: on}, action: deny}]", "can never match"),
        ("rules: [{tools: relay.pulse, action: allow, limit: twice a day}]", "not a limit"),
        ("rules: [{tools: relay.pulse, action: allow, limit: }]", "found nothing"),
        ("rules: [{tools: relay.pulse, action: allow, limit: 2 per 0s}]", "longer than 0s"),
        ("rules: [{tools: relay.read, action: allow, limit: 2 per 1h}]", "a limit counts writes"),
        (
            "interlocks: [{tools: relay.pulse, call: controller.fan, require: true}]",
            "must call a read",
        ),
        (
            "interlocks: [{tools: relay.pulse, call: relay.read, require: result.activ}]",
            "did you mean 'active'",
        ),
    ],
)
def test_a_rule_that_could_not_do_what_it_says_is_refused(tmp_path, policy, message):
    with pytest.raises(Invalid, match=rf"edged\.yaml:\d+: .*{message}"):
        Site.load(write_site(tmp_path, policy=f"{{{policy}}}"), Clock())
