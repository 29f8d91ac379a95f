# Written for edged, and model-labelled.
version: 1
site:
  devices:
    modem: {adapter: uart, port: /dev/ttyAMA0, profile: at-modem}
    key: {adapter: gpio, chip: pinctrl-bcm2711, line: 6, direction: output, safe: inactive}
    status: {adapter: gpio, chip: pinctrl-bcm2711, line: 5}
  workflows: {modem-power-key: {}}
  policy:
    rules:
      - {tools: key.pulse, action: allow, limit: 4 per 6h}

simulated:
  status: {active: powered}
  key:
    state: {off_needs: 3}
    rules:
      - {on: ^inactive, when: powered and held >= off_needs, after: 8s, set: {powered: false, hung: false}}
      - {on: ^inactive, when: not powered and held >= 1, after: 5s, set: {powered: true}}
  modem:
    state: {powered: true, hung: false, port: true}
    present: port
    rules:
      - {on: ^AT, when: powered and not hung, reply: "+CFUN: 1\r\nOK\r\n"}

well: powered and not hung
resets: 'key: active'

cases:
  answering:
    expect: {outcome: healthy, writes: []}
  hung:
    state: {hung: true}
    expect: {outcome: repaired, writes: [key.pulse, key.pulse], resets: 2, visits: is_it_off}
  the_port_is_missing:
    state: {port: false}
    expect: {outcome: escalated, writes: [], reason: will not help}
  switched_off:
    about: One press, since a second would switch it off again.
    state: {powered: false}
    expect: {outcome: repaired, writes: key.pulse, resets: 1}
  the_press_is_too_short:
    state: {hung: true}
    inputs: {off_press: 2s}
    expect: {outcome: escalated, writes: key.pulse, resets: 1, reason: longer off_press}
