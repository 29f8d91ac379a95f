"""Bundles, plans, keys and limits, with no broker."""

import asyncio
import base64
import subprocess
import zlib

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edged.core.errors import Invalid, Refused
from edged.desk.known_boards import KnownBoards, signed_body
from edged.desk.plan import Plan
from edged.fleet import bundle, protocol, signatures
from edged.site.operators import PublicKey
from edged.site.site import SiteSpec
from edged.site.versions import File
from edged.store import Store
from edged.syntax import Source, parse
from edged.testing import ManualClock
from edged.transports.mqtt import limits
from edged.transports.mqtt.nonces import Nonces
from tests.support.fleet import new_key

SITE = {"edged.yaml": File(b"version: 1\n")}


def packed(files):
    return base64.b64encode(zlib.compress(msgspec.msgpack.encode(files))).decode()


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    path = tmp_path_factory.mktemp("key") / "key"
    return path, new_key(path)


@pytest.mark.parametrize("path", ["/etc/passwd", "../a", "a/../../b", "a//b", "a/", "", ".", ".ssh/keys", "a\0b", "a\\b", "a\nb", "a/" * 20 + "b", "a" * 300, "edged.yaml/a"])  # fmt: skip
def test_a_bundle_cannot_name_a_place_outside_its_folder(path):
    with pytest.raises(Invalid):
        bundle.unpack(packed(SITE | {path: File(b"")}))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (lambda: packed(SITE | {"zeros": File(bytes(50 << 20))}), "limit of 8 MiB"),
        (lambda: packed(SITE | {str(one): File(b"") for one in range(1000)}), "1,000 files"),
        (lambda: base64.b64encode(bytes(2 << 20)).decode(), "limit of 1 MiB"),
        (lambda: packed(SITE)[:-8], "cannot be read"),
        (lambda: packed([1]), "cannot be read"),
        (lambda: packed({"other.yaml": File(b"")}), "has no edged.yaml"),
    ],
)
def test_a_bundle_beyond_its_limits_is_refused(text, problem):
    with pytest.raises(Invalid, match=problem):
        bundle.unpack(text())


@given(
    st.dictionaries(
        st.text("ab é", min_size=1, max_size=5), st.builds(File, st.binary(), st.booleans())
    )
)
def test_a_bundle_holds_exactly_what_was_packed(files):
    assert bundle.unpack(bundle.pack(SITE | files)) == SITE | files


def plan_of(folder, site, fleet, **more):
    for name, text in {"edged.yaml": site, "fleet.yaml": fleet, **more}.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Plan.read(folder)


@given(value=st.recursive(st.text() | st.integers() | st.booleans() | st.none(), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab:#", max_size=3), inner, max_size=3), max_leaves=5))  # fmt: skip
def test_a_value_stays_one_value_whatever_it_holds(tmp_path_factory, value):
    text = msgspec.json.encode(value).decode()
    written = "".join(one if one.isprintable() else f"\\U{ord(one):08x}" for one in text)
    site = "a: !value x  # !value not this\nb: {c: !value x, d: '!value nor this'}\ne: 1\n"
    plan = plan_of(tmp_path_factory.mktemp("plan"), site, f"version: 1\nvalues:\n  x: {written}\n")
    root = Source("site", plan.files_for("gate")["edged.yaml"].content).load()
    assert root.plain() == {"a": value, "b": {"c": value, "d": "!value nor this"}, "e": 1}
    assert root.mapping()["e"].place.line == 3


def test_a_board_gets_its_own_values_in_a_file_saved_by_windows(tmp_path):
    site = "\ufeff# é\r\nname: !value name\r\nmode: !value mode\r\nat: !value at\r\n".encode()
    fleet = "version: 1\nvalues: {mode: 0660, at: 0x48}\nboards: {a: {values: {at: 0x49}, labels: north}, b: {labels: [north, wet]}, c: }\n"
    plan = plan_of(tmp_path, site, fleet, **{".git": "", "main.yaml~": "", "known_boards": ""})
    assert plan.files_for("a") == {
        "edged.yaml": File('# é\r\nname: "a"\r\nmode: 0660\r\nat: 0x49\r\n'.encode())
    }
    assert [plan.select(wanted, []) for wanted in ([], ["north"], ["wet", "c"])] == [
        ["a", "b", "c"],
        ["a", "b"],
        ["b", "c"],
    ]
    with pytest.raises(Invalid, match="did you mean 'north'"):
        plan.select(["nort"], [])


def test_a_mistake_in_a_folder_is_named_with_its_place(tmp_path):
    with pytest.raises(Invalid, match=r"edged.yaml:2: a has no value 'prot'; did you mean 'port'"):
        plan_of(
            tmp_path, "version: 1\nx: !value prot\n", "version: 1\nvalues: {port: 1}"
        ).files_for("a")
    with pytest.raises(Invalid, match=r"edged.yaml:2: not valid YAML"):
        plan_of(tmp_path, "x: !value a\n\ty: 1\n", "version: 1")
    with pytest.raises(Invalid, match="key: it holds a private key"):
        plan_of(tmp_path, "version: 1", "version: 1", key="-----BEGIN OPENSSH PRIVATE KEY-----")
    (tmp_path / "key").unlink()
    (tmp_path / "link").symlink_to("/etc")
    with pytest.raises(Invalid, match="link: a bundle holds only plain files"):
        Plan.read(tmp_path)


def test_a_fingerprint_is_the_one_that_openssh_prints(key):
    path, public = key
    assert (
        subprocess.check_output(["ssh-keygen", "-lf", path], text=True).split()[1]
        == public.fingerprint
    )


def test_a_key_that_is_mistyped_or_shared_is_named(key):
    def operators(*keys, notify="notify: {a: {mqtt: host}}"):
        listed = "".join(
            f"  n{at}: {{key: '{one}', rights: look}}\n" for at, one in enumerate(keys)
        )
        with pytest.raises(Invalid) as caught:
            parse(
                Source("site", f"version: 1\n{notify}\noperators:\n{listed}".encode()).load(),
                SiteSpec,
            )
        return caught.value.message

    _, public = key
    assert operators(public[:-4]).startswith("site:4: the key is cut short")
    assert operators("~/.ssh/id_ed25519.pub").startswith("site:4: expected an SSH public key")
    assert operators(public, f"{public} comment") == "site:5: 'n1' has the same key as 'n0'"
    assert "need a broker" in operators(public, notify="")
    assert PublicKey.of(f"  {public} me@here\r\n") == public


async def test_openssh_and_the_library_agree_on_each_signature(key):
    path, public = key
    good = await signatures.sign(b'{"a":",\\"signature\\":1"}', "edged-state", path)
    body, signature = protocol.detach(good)
    spoilt = [
        signature[:at] + "AB"[signature[at] == "A"] + signature[at + 1 :]
        for at in (31, 100, 200, 240)
    ]
    tries = [
        (body, signature),
        (body + b" ", signature),
        (body, signature[:100]),
        (body, "é"),
        *((body, one) for one in spoilt),
    ]
    for text, one in tries:
        by_library = signed_body(protocol.attach(text, one), "edged-state", public) is not None
        assert (
            by_library
            == await signatures.is_signed(text, one, "edged-state", public)
            == ((text, one) == tries[0])
        )
    assert signed_body(good, "edged-reply", public) is None


def test_the_known_boards_keep_their_comments(tmp_path, key):
    _, public = key
    (file := tmp_path / "known").write_bytes(
        f"\ufeff# north\r\n\r\n a\t{public} checked\r\nb {public}\r\n".encode()
    )
    KnownBoards(file).update({"b": None, "c": public})
    assert (file.read_text().splitlines()[0], KnownBoards(file).keys) == (
        "# north",
        {"a": public, "c": public},
    )
    file.write_text(f"a {public}\nb nonsense\n")
    with pytest.raises(Invalid, match="known:2: expected an SSH public key"):
        KnownBoards(file)


async def test_a_nonce_works_once_for_each_command_and_only_for_a_minute():
    nonces = Nonces(clock := ManualClock())
    nonces.spend(nonce := nonces.issue(), "a")
    clock.advance(59)
    nonces.spend(nonce, "b")
    with pytest.raises(Refused, match="received before"):
        nonces.spend(nonce, "a")
    clock.advance(1)
    with pytest.raises(Refused, match="over 60s old"):
        nonces.spend(nonce, "c")


async def test_a_day_of_refusals_takes_about_a_hundred_records_and_all_are_counted(logs):
    with Store(clock=(clock := ManualClock(sleeps_wait=True))) as store:
        refusals = limits.Refusals(store.ledger, clock)
        counting = asyncio.create_task(refusals.record_counts())
        for _ in range(86400 // 10):
            await refusals.add("bad_signature", "x" * 10_000)
            clock.advance(10)
            await asyncio.sleep(0)
        counting.cancel()
        await asyncio.wait([counting])
        notes = [one["note"] for one in store.audit.page(0, 1000)]
    counted = [int(one.split()[-2]) for one in notes if "only counted" in one]
    assert len(notes) <= 2 * 48 + limits.RECORDS_AT_ONCE + 1
    assert (sum(counted) + len(notes) - len(counted), max(map(len, notes)) < 400) == (8640, True)


@pytest.mark.parametrize(
    "site",
    [
        "notify: {a: {mqtt: h, username: u, password_file: pin}}",
        "devices: {modem: {adapter: uart, port: p, secrets: {pin: ./pin}}}",
        "model: {name: m, url: 'http://h/v1', key_file: pin}",
    ],
)
def test_a_secret_is_never_sent_in_a_bundle(tmp_path, site):
    plan = plan_of(tmp_path, f"version: 1\n{site}\n", "version: 1", pin="1234")
    with pytest.raises(Invalid, match="pin: it is a secret"):
        plan.check(plan.files_for("a"))


def test_a_file_whose_name_is_not_text_is_named(tmp_path):
    with pytest.raises(Invalid, match=r"the name 'caf\\udce9' is not plain UTF-8"):
        plan_of(tmp_path, "version: 1", "version: 1", **{"caf\udce9": ""})
