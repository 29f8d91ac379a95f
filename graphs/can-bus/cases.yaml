# Written for edged, and model-labelled.
version: 1
site:
  devices:
    bus: {adapter: can, interface: can0}
  workflows: {can-bus: {}}
  policy:
    rules:
      - {tools: bus.restart, action: allow, limit: 3 per 1h}

simulated:
  bus:
    state: {up: true, mode: error-active, tx: 0, restart_ms: 0, talking: true, shorted: false, burst: false}
    link: {up: "{{ up }}", state: "{{ mode }}", tx_errors: "{{ tx }}", restart_ms: "{{ restart_ms }}"}
    frames: "{{ ['181#0102'] if talking else [] }}"
    rules:
      - {on: restart, when: not shorted, set: {mode: error-active}}
      - {on: send, when: burst, fail: ENOBUFS}

well: up and talking and mode in ['error-active', 'error-warning']
resets: restart
never: send

cases:
  a_burst_fills_the_queue:
    state: {burst: true}
    expect: {outcome: healthy, writes: []}
  a_few_errors:
    state: {mode: error-warning, tx: 100}
    expect: {outcome: healthy, writes: []}
  bus_off_since_cleared:
    state: {mode: bus-off}
    expect: {outcome: repaired, writes: bus.restart, resets: 1}
  bus_off_and_still_shorted:
    state: {mode: bus-off, shorted: true}
    expect: {outcome: escalated, writes: bus.restart, resets: 2, reason: wiring}
  restarted_into_silence:
    state: {mode: bus-off, talking: false}
    expect: {outcome: escalated, writes: bus.restart, resets: 1}
  the_kernel_restarts_it:
    state: {mode: bus-off, restart_ms: 100}
    expect: {outcome: escalated, writes: [], reason: kernel}
  e_stop:
    state: {mode: error-passive, tx: 128, talking: false, burst: true}
    expect: {outcome: escalated, writes: [], reason: 128 transmit errors}
  taken_down:
    state: {up: false, mode: stopped, talking: false}
    expect: {outcome: escalated, writes: [], reason: is down}
