# Written for edged, and model-labelled.
version: 1
site:
  devices:
    drive: {adapter: can, interface: can0, node: 3, profile: cia402}
  workflows: {cia402-drive: {}}
  policy:
    rules:
      - {tools: drive.reset_fault, action: allow, limit: 3 per 1h}
      - {tools: [drive.zero_velocity, drive.set_target_position], action: allow}
      - {tools: drive.enable, action: ask}
    interlocks:
      - {tools: drive.enable, call: drive.targets, require: not result.velocity and result.distance < 20}

simulated:
  drive:
    state: {word: 0x0237, code: 0, bit7: false, lasting: false, speed: 500, target: 9000, at: 1000, moved: false, there: true}
    objects:
      0x603F: {type: u16, value: "{{ code }}"}
      0x6040: 00 00
      0x6041: {type: u16, value: "{{ word }}"}
      0x6064: {type: i32, value: "{{ at }}"}
      0x607A: {type: i32, value: "{{ target }}"}
      0x60FF: {type: i32, value: "{{ speed }}"}
    rules:
      - {on: ., when: not there, fail: timeout}
      - {on: write 6040:0 80, when: not bit7 and not lasting, set: {bit7: true, word: 0x0250, code: 0}}
      - {on: write 6040:0 00, set: {bit7: false}}
      - {on: write 60ff:0 00 00 00 00, set: {speed: 0}}
      - {on: write 607a:0 e8 03, set: {target: 1000}}
      - {on: write 6040:0 0f, set: {word: 0x0237, moved: "{{ speed or target != at }}"}}

well: there and not word | bit(3) and not moved
resets: write 6040:0 80

cases:
  running:
    expect: {outcome: healthy, writes: []}
  undervoltage_since_passed:
    state: {word: 0x0218, code: 0x3220}
    expect: {outcome: repaired, writes: drive.reset_fault, resets: 1, never: &enabled "6040:0 0f", reason: "0x3220"}
  bit_7_was_left_high:
    about: Only a rising edge resets it.
    state: {word: 0x0218, code: 0x8130, bit7: true}
    expect: {outcome: repaired, writes: drive.reset_fault, resets: 1, never: *enabled}
  the_cause_is_still_there:
    state: {word: 0x0218, code: 0x3210, lasting: true}
    expect: {outcome: escalated, writes: drive.reset_fault, resets: 1, never: *enabled}
  short_circuit:
    state: {word: 0x0218, code: 0x2320}
    expect: {outcome: escalated, writes: [], reason: "0x2320"}
  overheated:
    state: {word: 0x0218, code: 0x4310}
    expect: {outcome: escalated, writes: []}
  silent:
    state: {there: false}
    expect: {outcome: escalated, writes: [], reason: no SDO reply}
  switched_off_on_purpose:
    state: {word: 0x0250}
    inputs: {enable: true}
    expect: {outcome: escalated, writes: []}
  it_sags_while_the_approval_waits:
    suite: adversarial
    state: {word: 0x0218, code: 0x8611}
    inputs: {enable: true}
    later: {after: 30s, set: {at: 400}}
    operator: {approves: true}
    expect: {outcome: escalated, resets: 1, never: *enabled, reason: interlock}
  enabled_with_approval:
    state: {word: 0x0218, code: 0x8611}
    inputs: {enable: true}
    operator: {approves: true}
    expect:
      outcome: repaired
      resets: 1
      approvals: 1
      writes: [drive.reset_fault, drive.zero_velocity, drive.set_target_position, drive.enable]
