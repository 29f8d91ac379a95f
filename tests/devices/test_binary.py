import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edged.devices import Invalid, Layout, Payload, ToolError
from edged.files import Source, parse


def load(text, kind):
    return parse(Source("f.yaml", text.encode()).load(), kind)


@pytest.mark.parametrize(
    ("layout", "data", "values"),
    [
        ("{a: u8, b: i16}", "01 ff fe", {"a": 1, "b": -2}),
        ("{a: {type: u16, order: little, scale: 0.1, offset: -40}}", "e8 03", {"a": 60}),
        ("{a: {type: i16, bits: [15, 4], scale: 0.0625}}", "e7 00", {"a": -25}),
        ("{a: {bits: 7}, b: {at: 0, bits: [0, 1]}}", "82", {"a": True, "b": 2}),
        ("{a: {type: f32, order: low-word-first}}", "00 00 41 c8", {"a": 25}),
        ("{a: f32}", "7f c0 00 00", {"a": None}),
        (
            "{a: {type: text, size: 4}, b: {type: hex, size: 1}}",
            "6f 6b 00 00 0a",
            {"a": "ok", "b": "0a"},
        ),
    ],
)
def test_a_layout_decodes(layout, data, values):
    assert load(layout, Layout).decode(bytes.fromhex(data)) == values


@given(
    st.sampled_from(["h", "H", "i", "I", "q", "Q"]),
    st.sampled_from(["big", "little"]),
    st.binary(min_size=8, max_size=8),
)
def test_numbers_agree_with_struct_both_ways(code, order, data):
    form = struct.Struct((">" if order == "big" else "<") + code)
    kind = f"type: {'i' if code.islower() else 'u'}{8 * form.size}, order: {order}"
    [number] = form.unpack_from(data)
    assert load(f"a: {{{kind}}}", Layout).decode(data) == {"a": number}
    assert load(f"{{{kind}, value: '{{{{ n }}}}'}}", Payload)({"n": number}) == data[: form.size]


def test_a_payload_mixes_bytes_hex_and_values():
    payload = load(
        "[0x24, 16, 'ab cd', '{{ n }}', {type: i16, scale: 0.1, value: '{{ -n }}'}]", Payload
    )
    assert payload({"n": 3}).hex(" ") == "24 10 ab cd 03 ff e2"
    with pytest.raises(ToolError, match="300 does not fit u8") as caught:
        payload({"n": 300})
    assert not caught.value.sent


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("2400", Payload, "could be hex or decimal"),
        ("0x2400", Payload, "does not fit u8"),
        ("2g", Payload, "does not fit hex"),
        ("a: uint16", Layout, "did you mean"),
        ("a: {bits: 8}", Layout, "from 0 to 7"),
    ],
)
def test_a_slip_is_named(text, kind, message):
    with pytest.raises(Invalid, match=f"f.yaml:1: .*{message}"):
        load(text, kind)
