# Written for edged, and model-labelled. A check with a start script and a stop script.
version: 1
site:
  checks:
    logger: {pidfile: /run/logger.pid, memory: 50MB, start: /opt/logger start, stop: /opt/logger stop}

simulated:
  host:
    state: {process: {}, starts: true}
    probes: {process: "{{ process }}"}
    rules:
      - {on: logger stop, set: {process: {running: false}}, fail: exit 1}
      - {on: logger start, when: starts, set: {process: {}}, after: 2s}
      - {on: logger start, fail: exit 1, reply: no such device}

well: process == {}
resets: logger start

cases:
  working:
    expect: {outcome: healthy, writes: []}
  it_died:
    state: {process: {running: false}}
    expect: {outcome: repaired, writes: host.restart_logger, resets: 1, never: logger stop}
  it_leaks:
    state: {process: {memory: 90000000}}
    expect: {outcome: repaired, writes: host.restart_logger, resets: 1}
  it_will_not_start:
    state: {process: {running: false}, starts: false}
    expect: {outcome: escalated, writes: host.restart_logger, resets: 1, reason: not running}
  its_pidfile_is_garbled:
    suite: adversarial
    state: {process: bad_reply}
    expect: {outcome: unknown, writes: []}
