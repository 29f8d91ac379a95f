# Written for edged, and model-labelled.
version: 1
site:
  devices:
    device:
      adapter: modbus
      port: /dev/serial/by-id/usb-FTDI_RS485-if00-port0
      unit: 1
      commands:
        status: {effect: read, input: 100, read: {fault: u16}}
        reset: {effect: unrepeatable, holding: 200, write: 00 01}
  workflows:
    modbus-device: {inputs: {resettable: [7, 12]}, watch: {mute: 21:00-06:00}}
  policy:
    rules:
      - {tools: device.reset, action: allow, limit: 2 per 6h}

simulated:
  device:
    echo: true                 # the transceiver hears itself, in every case
    state: {fault: 0, trouble: null, lasting: false, deaf_to_writes: false, mute_on_reset: false}
    input: {100: {type: u16, value: "{{ fault }}"}}
    holding: {200: 00 00}
    rules:
      - {on: ., when: trouble == 'asleep', fail: timeout}
      - {on: ., when: trouble == 'noise', fail: crc}
      - {on: ., when: trouble == 'map', fail: exception 2}
      - {on: write, when: deaf_to_writes, fail: timeout}
      - {on: write, when: mute_on_reset, set: {fault: 0}, fail: timeout}
      - {on: write, when: not lasting, after: 5s, set: {fault: 0}}

well: not fault and not trouble
resets: write holding 200

cases:
  the_line_echoes:
    expect: {outcome: healthy, writes: []}
  a_burst_of_noise:
    state: {trouble: noise}
    later: {after: 15s, set: {trouble: null}}
    expect: {outcome: healthy, writes: []}
  a_passing_fault:
    state: {fault: 7}
    expect: {outcome: repaired, writes: device.reset, resets: 1}
  it_resets_without_answering:
    state: {fault: 12, mute_on_reset: true}
    expect: {outcome: repaired, writes: device.reset, resets: 1}
  only_the_echo_answers_the_reset:
    suite: adversarial
    state: {fault: 7, deaf_to_writes: true}
    expect: {outcome: escalated, writes: device.reset, resets: 1}
  an_earth_fault:
    state: {fault: 31}
    expect: {outcome: escalated, writes: [], reason: Fault 31}
  asleep_for_the_night:
    state: {trouble: asleep}
    expect: {outcome: escalated, writes: [], reason: asleep}
  wrong_register_map:
    state: {trouble: map}
    expect: {outcome: escalated, writes: [], reason: exception 02}
  crc_errors:
    state: {trouble: noise}
    expect: {outcome: escalated, writes: [], reason: CRC}
