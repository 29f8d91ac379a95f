import pytest

from tests.support.site import write_site

DECIDE = """
inputs: {text: {type: string}}
start: pick
nodes:
  pick:
    decide:
      evidence: "{{ inputs.text }}"
      choices:
        hot: {means: the board is too hot, examples: CPU at 95 C, next: out}
        disk: {means: storage is full, examples: no space left, next: out}
      unsure: out
  out: {end: done}
"""


@pytest.mark.model
def test_only_what_an_operator_confirms_informs_later_decisions(tmp_path, serve):
    daemon = serve(write_site(tmp_path, {"main": DECIDE}, extra="model: {name: default}"))

    def decide(text):
        run = daemon.settle(daemon.ask("run", workflow="main", inputs={"text": text}))
        return run["id"], run["decisions"][0]["choice"]

    run, choice = decide("zorblat fault QX7 on the gribble")
    assert (choice, daemon.json("cases")) == (None, [])
    assert [
        daemon.cli("confirm", run, *flags).returncode
        for flags in ([], ["--choice", "hto"], ["--choice", "hot"])
    ] == [2, 2, 0]
    assert decide("gribble 2 reports a zorblat fault")[1] == "hot"

    run, choice = decide("error: the volume is full")
    daemon.cli("confirm", run, "--none")
    assert (choice, decide("error: the volume is full")[1]) == ("disk", None)

    for case in daemon.json("cases"):
        daemon.cli("forget", case["id"])
    assert [
        decide(text)[1]
        for text in ("gribble 2 reports a zorblat fault", "error: the volume is full")
    ] == [None, "disk"]
