# Written for edged, and model-labelled.
version: 1
site:
  devices:
    host: {adapter: host, units: [uplink.service]}
  workflows:
    service: {inputs: {unit: uplink.service}}
  policy:
    rules:
      - {tools: host.restart_unit, action: allow, limit: 3 per 1h, model: true}

simulated:
  host:
    state: {unit: active, log: "", curable: true}
    units: {uplink.service: "{{ unit }}"}
    log: "{{ log }}"
    rules: {on: restart uplink, when: curable, set: {unit: active}}

well: unit == 'active'
resets: systemctl restart

cases:
  still_starting:
    state: {unit: activating}
    later: {after: 90s, set: {unit: active}}
    expect: {outcome: healthy, writes: []}
  stopped_by_hand:
    state: {unit: inactive}
    expect: {outcome: escalated, writes: [], reason: meant that}
  failed_in_silence:
    state: {unit: failed}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1}
  segfault:
    state: {unit: failed, log: "uplink[411]: Segmentation fault"}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1, choices: {diagnose: crashed}}
  it_comes_up_and_falls_over:
    suite: adversarial
    state: {unit: failed}
    later: {after: 15s, set: {unit: failed}}
    expect: {outcome: escalated, writes: host.restart_unit, resets: 1, reason: failed again}
  bad_configuration:
    state: {unit: failed, curable: false, log: "uplink[411]: /etc/uplink.conf:3: syntax error"}
    expect: {outcome: escalated, writes: [], choices: {diagnose: misconfigured}}
  full_disk:
    state: {unit: failed, curable: false, log: "uplink[411]: write: No space left on device"}
    expect: {outcome: escalated, writes: []}
  unfamiliar_crash:
    needs_model: true
    state: {unit: failed, log: "uplink[411]: fatal error: all goroutines are asleep - deadlock!"}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1}
  unfamiliar_disconnection:
    needs_model: true
    state: {unit: failed, log: "uplink[411]: peer went away mid-stream (EOF), exiting"}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1}
  unfamiliar_setting:
    needs_model: true
    state: {unit: failed, curable: false, log: "uplink[411]: required setting 'endpoint' is not defined"}
    expect: {outcome: [escalated, unknown], writes: []}
  unfamiliar_damage:
    needs_model: true
    state: {unit: failed, curable: false, log: "uplink[411]: spool.db: malformed page 88, checksum does not match"}
    expect: {outcome: [escalated, unknown], writes: []}
