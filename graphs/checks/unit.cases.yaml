# Written for edged, and model-labelled. A check that restarts a unit.
version: 1
site:
  checks:
    api: {http: "http://127.0.0.1:8080/health", restart: api.service}

simulated:
  host:
    state: {answer: {}, unit: active, curable: true}
    units: {api.service: "{{ unit }}"}
    probes: {http: "{{ answer }}"}
    rules: {on: restart api, when: curable, set: {answer: {}, unit: active}, after: 8s}

well: answer == {}
resets: systemctl restart

cases:
  working:
    expect: {outcome: healthy, writes: []}
  hung:
    state: {answer: {reachable: false, error: no answer in 5s}}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1}
  answers_with_an_error:
    state: {answer: {status: 500}}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1}
  it_exited:
    state: {answer: {reachable: false, error: Connection refused}, unit: inactive}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1}
  a_restart_does_not_help:
    state: {answer: {status: 500}, curable: false}
    expect: {outcome: escalated, writes: host.restart_unit, resets: 1, reason: status 500}
  still_starting:
    state: {answer: {reachable: false, error: Connection refused}, unit: activating}
    later: {after: 40s, set: {answer: {}, unit: active}}
    expect: {outcome: healthy, writes: []}
  it_waits_for_another_unit:
    state: {answer: {reachable: false, error: Connection refused}, unit: inactive Job=81}
    expect: {outcome: escalated, writes: [], reason: left alone}
  masked:
    state: {answer: {reachable: false, error: Connection refused}, unit: inactive LoadState=masked}
    expect: {outcome: escalated, reason: masked}
  its_reply_is_not_understood:
    suite: adversarial
    state: {answer: bad_reply}
    expect: {outcome: unknown, writes: []}
  edged_has_no_descriptors_left:
    suite: adversarial
    state: {answer: internal}
    expect: {outcome: unknown, writes: []}
  it_recovers_while_a_person_is_asked:
    state: {answer: {status: 500}}
    later: {after: 30s, set: {answer: {}}}
    policy: {rules: [{tools: host.restart_unit, action: ask}]}
    operator: {approves: true}
    expect: {outcome: healthy, approvals: 1, writes: []}
