# Written for edged, and model-labelled.
version: 1
site:
  devices:
    host: {adapter: host}
    sensor: {adapter: i2c, bus: 1, profile: sht3x}
    sensor_supply: {adapter: gpio, chip: pinctrl-bcm2711, line: 27, direction: output, safe: active}
  workflows: {i2c-sensor-power: {devices: {supply: sensor_supply}}}
  policy:
    rules:
      - {tools: sensor.reset, action: allow, limit: 6 per 1h}
      - {tools: sensor_supply.pulse, action: allow, limit: 2 per 6h}

simulated:
  host: {state: {weak: false}, power: {undervoltage: "{{ weak }}"}}
  sensor_supply:
    rules: {on: ^active, when: not shared, set: {stuck: false, garbled: false}}
  sensor:
    state: {stuck: false, shared: false, garbled: false, owned: false, misses: 0}
    rules:
      - {on: ., when: owned, fail: owned}
      - {on: ., when: stuck, fail: ETIMEDOUT}
      - {on: ., when: misses, set: {misses: "{{ misses - 1 }}"}, fail: EREMOTEIO}
      - {on: write 30 a2, set: {garbled: false}}
      - {on: write .* read, reply: ff ff ff ff ff ff}   # read with no pause after the command
      - {on: ^read 3, reply: 00 00 81}
      - {on: ^read, reply: "66 66 {{ '00' if garbled else '93' }} be ef 92"}

well: not (stuck or garbled or owned)
resets: 'supply: inactive'

cases:
  it_is_given_its_pause:
    about: Without a pause between command and read, the CRC would fail.
    expect: {outcome: healthy, writes: []}
  occasional_errno_121:
    state: {misses: 2}
    expect: {outcome: healthy, writes: []}
  crc_failures:
    state: {garbled: true}
    expect: {outcome: repaired, writes: sensor.reset, reason: CRC}
  the_bus_is_stuck:
    state: {stuck: true}
    expect: {outcome: repaired, writes: sensor_supply.pulse, resets: 1}
  another_program_keeps_jamming_it:
    state: {stuck: true, shared: true}
    expect: {outcome: escalated, writes: sensor_supply.pulse, resets: 1, reason: another program}
  stuck_during_an_undervoltage:
    state: {stuck: true, weak: true}
    expect: {outcome: escalated, writes: [], reason: voltage}
  a_kernel_driver_owns_it:
    state: {owned: true}
    expect: {outcome: escalated, writes: [], reason: driver owns}
