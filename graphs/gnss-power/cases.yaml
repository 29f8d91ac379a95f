# Written for edged, and model-labelled.
version: 1
site:
  devices:
    host: {adapter: host}
    gnss: {adapter: uart, port: /dev/ttyAMA0, profile: nmea}
    supply: {adapter: gpio, line: GPIO17, direction: output, safe: active}
  workflows: {gnss-power: {}}
  policy:
    rules:
      - {tools: supply.pulse, action: allow, limit: 2 per 6h}

simulated:
  host:
    state: {log: "", weak: false}
    log: "{{ log }}"
    power: {undervoltage: "{{ weak }}"}
  supply:
    rules:
      - {on: ^active, when: curable and held >= 3, after: 5s, set: {hung: false, plugged: true, quality: 0}}
  gnss:
    state: {plugged: true, hung: false, curable: true, babble: "", quality: 1, signal: 42, stopped: ""}
    present: plugged
    stream: |-
      {% if babble %}{{ babble }}{% elif not hung -%}
      $GNGGA,{{ stopped or utc }},,,,,{{ quality }},{{ 4 if quality else 0 }},1.2,,M,,M,,*
      $GPGSV,1,1,02,05,40,083,{{ signal }},12,61,237,*
      {% endif %}

well: plugged and not hung
resets: 'supply: inactive'
never: 'gnss: '

cases:
  it_has_a_fix:
    expect: {outcome: healthy, writes: []}
  it_is_acquiring:
    state: {quality: 0}
    expect: {outcome: healthy, writes: []}
  antenna_unpowered:
    state: {quality: 0, signal: ""}
    expect: {outcome: healthy, writes: []}
  it_repeats_an_old_fix:
    about: Some receivers do so while they look for the sky again.
    state: {stopped: "101500.00"}
    expect: {outcome: healthy, writes: []}
  it_is_restarting_by_itself:
    state: {hung: true, quality: 0}
    later: {after: 100s, set: {hung: false}}
    expect: {outcome: healthy, writes: []}
  wrong_baud_rate:
    state: {babble: "x~~f`x"}
    expect: {outcome: unknown, writes: [], reason: baud}
  it_comes_back_at_another_baud_rate:
    state: {hung: true}
    later: {after: 1m, set: {babble: "x~~f`x"}}
    expect: {outcome: unknown, writes: []}
  hung:
    state: {hung: true}
    expect: {outcome: repaired, writes: supply.pulse, resets: 1, within: 3m}
  dead:
    state: {hung: true, curable: false}
    expect: {outcome: escalated, writes: supply.pulse, resets: 1, reason: did not bring}
  gone_from_usb:
    state: {plugged: false}
    expect: {outcome: repaired, writes: supply.pulse, resets: 1}
  gone_after_an_over_current:
    state: {plugged: false, log: "usb 1-1-port2: over-current condition"}
    expect: {outcome: escalated, writes: [], reason: cable and the load}
  hung_during_an_undervoltage:
    state: {hung: true, weak: true}
    expect: {outcome: escalated, writes: [], reason: voltage is too low}
  it_begins_to_acquire_while_waiting_for_approval:
    state: {hung: true, quality: 0}
    later: {after: 8m, set: {hung: false}}
    policy: {rules: []}
    operator: {approves: true, after: 10m}
    expect: {outcome: healthy, writes: [], approvals: 1}
  the_approver_declines:
    state: {hung: true}
    policy: {rules: []}
    operator: {approves: false}
    expect: {outcome: escalated, writes: [], approvals: 1, reason: declined}
