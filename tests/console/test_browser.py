"""The console in a real browser, on real daemons. Screenshots go to each test's folder."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.golden.scenario import SITE
from tests.support.daemon import edged
from tests.support.fleet import MAIN, pulses, waiting_approval

NASTY = (
    "<img src=x onerror=alert(1)><script>alert(2)</script>{{ 7 * 7 }}\"'\N{RIGHT-TO-LEFT OVERRIDE}"
)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(page, text):
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == text:
            return
    pytest.fail(f"the keyboard does not reach '{text}'")


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_repair_is_approved_by_keyboard_alone_and_writes_once(fleet, open_page, screen):
    boards = {name: fleet.board(name) for name in ("alpha", "zulu")}
    fleet.enroll(*boards)
    with fleet.console("approver") as address:
        page = open_page(address, screen)
        expect(page.locator("#boards tbody tr").first).to_contain_text("alpha")
        boards["zulu"].ask("simulate", values={"log": "hwmon hwmon1: Undervoltage detected!"})
        waiting_approval(boards["zulu"])
        expect(page.locator("#boards tbody tr").first).to_contain_text("Approve relay.pulse?")
        expect(page.locator("#causes")).to_contain_text("undervoltage")
        assert fits(page)
        page.screenshot(path=fleet.folder / "fleet.png", full_page=True)
        tab_to(page, "zulu")
        page.keyboard.press("Enter")
        expect(page.locator(".choice").first).to_contain_text(
            'Sends relay.pulse {"duration":"50ms"} once'
        )
        expect(page.locator("details[open]")).to_contain_text("the supply voltage is too low")
        expect(
            page.get_by_role("img", name=re.compile("lamp.read active: .*false"))
        ).to_be_visible()
        assert fits(page)
        page.screenshot(path=fleet.folder / "board.png", full_page=True)

        page.get_by_label("Note for the audit trail").fill("seen on the camera")
        page.keyboard.press("Enter")  # which must not approve
        tab_to(page, "Approve")
        assert pulses(boards["zulu"]) == 0
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("main: escalated")
        expect(page.locator("main")).to_contain_text(
            f"approved by approver ({fleet.keys['approver'].fingerprint}): seen on the camera"
        )
        assert (fits(page), pulses(boards["zulu"]), pulses(boards["alpha"])) == (True, 1, 0)
        page.screenshot(path=fleet.folder / "run.png", full_page=True)


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_board_goes_away_and_comes_back_while_its_page_is_open(fleet, open_page, screen):
    board = fleet.enrolled("gate")
    waiting_approval(board)
    with fleet.console() as address:
        page = open_page(f"{address}boards/gate", screen)
        approve, note = page.get_by_role("button", name="Approve"), page.get_by_label("Note for")
        note.fill("half typed")
        board.kill()
        expect(page.get_by_role("alert")).to_have_text("gate is offline, so nothing was done")
        expect(approve).to_be_disabled()
        page.screenshot(path=fleet.folder / "gone.png")
        expect(open_page(page.url, screen).locator("main")).to_contain_text(
            "waits for approval of relay.pulse"
        )

        (board.site.with_name("edged.yaml")).write_text(
            board.site.read_text().replace("lit: true", "lit: false")
        )
        board.start()
        expect(approve).to_be_enabled()
        expect(note).to_have_value("half typed")
        expect(page.get_by_role("alert")).to_be_empty()

        fleet.broker.stop()
        expect(page.get_by_role("alert")).to_contain_text("cannot use the broker")
        fleet.broker.start()
        expect(approve).to_be_enabled()
        fleet.console_process.terminate()
        expect(page.get_by_role("alert")).to_contain_text("The console is not answering")
        expect(approve).to_be_disabled()
    assert pulses(board) == 0


def test_text_from_a_board_stays_text_and_the_call_is_approved_as_shown(fleet, open_page):
    ask = "version: 1\nname: main\ndevices: {mine: python}\ninputs: {text: {type: string}}\nstart: a\nnodes: {a: {call: mine.note, with: {text: '{{ inputs.text }}'}, why: '{{ inputs.text }}', next: b}, b: {end: done, reason: '{{ inputs.text }}'}}\n"
    (fleet.write("boards/gate") / "tools.py").write_text(
        "import edged\n@edged.tool(effect='unrepeatable')\ndef note(text: str) -> str:\n    return text\n"
    )
    board = fleet.enrolled(
        "gate",
        main=ask,
        site=fleet.site().replace(
            "devices:\n", "devices:\n  mine: {adapter: python, module: tools.py}\n"
        ),
    )
    text = f"{NASTY}\r\n" + "x" * 500
    run = board.settle(board.ask("run", workflow="main", inputs={"text": text}))
    fleet.broker.publish(
        "edged/<b>stranger/state", f'{{"version": "<i>", "problems": ["{NASTY[:27]}"]}}'
    )
    with fleet.console() as address:
        page = open_page(address, "phone")
        expect(page.locator("#boards")).to_contain_text("<b>stranger")
        assert page.locator("main img, main script, main i").count() == 0
        page.get_by_role("link", name="mine.note").click()
        expect(page.locator(".call")).to_contain_text("<img src=x onerror=alert(1)>")
        expect(page.locator(".call")).to_contain_text("\\u202e\\r\\n" + "x" * 500)
        assert (fits(page), page.locator("main img, main script").count()) == (True, 0)
        page.get_by_role("button", name="Approve").click()
        expect(page.locator("h1")).to_have_text("main: done")
    assert board.ask("show", run=run["id"])["calls"][-1]["result"] == text


def test_a_call_is_approved_with_a_change_and_only_by_the_button_that_says_so(fleet, open_page):
    waiting_approval(board := fleet.enrolled("gate"))
    with fleet.console() as address:
        page = open_page(f"{address}boards/gate", "phone")
        for button in ("Approve", "Approve with changes"):
            page.goto(page.url.partition("/boards/")[0] + "/boards/gate")
            page.get_by_text("Change the arguments").click()
            page.get_by_label("duration").fill("20ms")
            assert (fits(page), pulses(board)) == (True, 0)
            page.get_by_role("button", name=button, exact=True).click()
            shown = "nothing was done" if button == "Approve" else "main: escalated"
            expect(page.locator("body")).to_contain_text(shown)
    assert [one["args"] for one in board.ask("audit") if one["event"] == "intent"] == [
        {"duration": "20ms"}
    ]


def test_by_its_socket_one_boards_waits_can_each_be_ended(fleet, serve, open_page, tmp_path):
    board = serve(shutil.copytree(SITE, tmp_path / "site") / "edged.yaml")
    runs = {
        name: board.settle(board.ask("run", workflow=name))["id"]
        for name in ("latch", "dose", "tour")
    }
    runs["rest"] = board.settle(board.ask("run", workflow="rest", break_before=["rest"]))["id"]
    with fleet.console(site=board.site) as address:
        page = open_page(address)
        for name, button in (
            ("latch", "Deny"),
            ("dose", "It happened"),
            ("tour", "Answer"),
            ("rest", "Continue"),
        ):
            page.goto(address)
            card = page.locator(".card", has_text=runs[name])
            if name == "tour":
                card.get_by_label("Your answer").select_option("true")
            card.get_by_role("button", name=button).click()
            page.wait_for_url(f"**/runs/{runs[name]}")
        page.goto(address)
        board.stop()
        expect(page.get_by_role("alert")).to_contain_text("no daemon is listening")
    board.start()
    assert [
        one["event"] for one in board.ask("audit") if one["event"] in ("deny", "resolve", "approve")
    ] == ["deny", "resolve"]
    answers = []
    with board.client() as client:
        for name in ("tour", "rest"):
            client.call("follow", answers.append, run=runs[name], types=["answer"], until="now")
    assert [one["data"]["value"] for one in answers if one["data"]["by"]] == [True, None]


def test_a_run_is_drawn_as_it_goes_and_both_themes_can_be_read(fleet, open_page):
    board = fleet.enrolled("gate", main=MAIN.replace("verify: 300ms", "verify: 5m"))
    approval = waiting_approval(board)
    with fleet.console("viewer") as address:
        page = open_page(f"{address}boards/gate/runs/{approval['run']}", color_scheme="dark")
        expect(page.locator(".graph .now")).to_contain_text("try_1")
        page.get_by_role("button", name="Approve").click()
        expect(page.get_by_role("alert")).to_contain_text("this needs the right 'approve'")
        page.go_back()
        board.ask("approve", approval=approval["id"])
        expect(page.locator(".graph .now")).to_contain_text("verify_1")
        board.ask("simulate", values={"lit": True})
        expect(page.locator("h1")).to_have_text("main: repaired")
        expect(page.get_by_role("heading", name="Evidence")).to_be_visible()
        expect(page.locator("body")).to_have_css("background-color", "rgb(21, 25, 29)")
        page.get_by_role("button", name="Light theme").click()
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


@pytest.mark.slow
def test_the_fleet_demo_does_what_it_says_to_try(open_page):
    command = [sys.executable, "-m", "edged", "demo", "--fleet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            said = "".join(iter(demo.stdout.readline, "Ctrl-C ends it all.\n"))
            folder = re.search(r"cd (\S+)", said)[1]
            page = open_page(re.search(r"http://\S+", said)[0])
            page.locator("tr", has_text="north-pump").get_by_role(
                "link", name="valve.pulse"
            ).click()
            page.get_by_role("button", name="Approve").click()
            expect(page.locator("h1")).to_have_text("pump: repaired")
            tries = [
                edged(*re.split(r"  +", one)[0].split(), cwd=folder)
                for one in re.findall(r"^  (?!cd ).*?edged (.*)", said, re.MULTILINE)
            ]
            assert [one.returncode for one in tries] == [0, 0, 0, 0, 1, 0]
            assert (
                "undervoltage" in tries[1].stdout,
                "west-well rolled back" in tries[4].stdout,
            ) == (True, True)
        finally:
            demo.terminate()
    assert not Path(folder).exists()
