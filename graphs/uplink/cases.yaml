# Written for edged, and model-labelled.
version: 1
site:
  devices:
    link:
      adapter: network
      interface: wwan0
      kind: cellular
      targets: [https://api.example.com, tls://broker.example.com:8883, ping://192.0.2.10]
  workflows: {uplink: {}}
  policy:
    rules:
      - {tools: [link.renew, link.reconnect], action: allow, limit: 12 per 1h}
      - {tools: link.reset_radio, action: allow, limit: 3 per 6h}

simulated:
  link:
    state:
      {link: up, plugged: true, dns: true, answers: reached, service: connected, proven: true,
       cure: null, fails: {}, becomes: null}
    present: plugged
    link: "{{ link }}"
    dns: dns
    answers: "{{ answers }}"
    service: "{{ service }}"
    proven: proven
    rules:
      - {on: '(?P<step>.+)', when: "fails.get(step) == 'denied'", fail: denied}
      - {on: '(?P<step>.+)', when: "fails.get(step) == 'rejected'", fail: rejected}
      - {on: '(?P<step>.+)', when: "fails.get(step) == 'timeout'", fail: timeout}
      - on: '(?P<step>.+)'
        when: step == cure
        after: 20s
        set: &well {link: up, plugged: true, dns: true, answers: reached, service: connected}
      - {on: reset_radio, when: becomes, set: "{{ becomes }}"}

well: plugged and link == 'up' and dns and (answers == 'reached' or answers is mapping)
resets: 'reset_radio'

cases:
  one_target_is_down:
    state: {answers: {api.example.com: silent}}
    expect: {outcome: healthy, writes: []}
  passing_through_a_tunnel:
    state: {answers: silent}
    later: {after: 25s, set: {answers: reached}}
    expect: {outcome: healthy, writes: []}
  no_route:
    state: {link: no_route, cure: renew}
    expect: {outcome: repaired, writes: link.renew}
  link_down:
    state: {link: down, service: disconnected, cure: reconnect}
    expect: {outcome: repaired, writes: link.reconnect}
  registered_and_no_data:
    state: {answers: silent, dns: false, cure: reconnect}
    expect: {outcome: repaired, writes: link.reconnect, within: 3m}
  hung_radio:
    state: {answers: silent, cure: reset_radio, fails: {reconnect: timeout}}
    expect: {outcome: repaired, writes: [link.reconnect, link.reset_radio], resets: 1}
  nothing_connects_it_after_the_reset:
    state:
      {link: no_carrier, service: unregistered, cure: reconnect, becomes: {link: down, service: disconnected}}
    expect: {outcome: repaired, writes: [link.reset_radio, link.reconnect], resets: 1}
  a_lasting_outage:
    state: {answers: silent}
    expect: {outcome: escalated, writes: [link.reconnect, link.reset_radio], resets: 1, reason: nothing comes back}
  a_short_outage:
    state: {link: no_carrier, service: unregistered}
    later: {after: 2m, set: *well}
    expect: {outcome: healthy, writes: []}
  dns_is_dead:
    state: {dns: false}
    expect: {outcome: escalated, writes: [link.renew, link.reconnect], reason: DNS does not answer}
  every_target_refuses:
    state: {answers: refused}
    expect: {outcome: escalated, writes: [], reason: packets get through}
  a_top_up_page:
    state: {answers: intercepted}
    expect: {outcome: escalated, writes: [], reason: something else answers}
  locked_or_missing_sim:
    state: {link: down, service: sim}
    expect: {outcome: escalated, writes: [], reason: sim}
  barred_sim:
    state: {link: down, service: denied}
    expect: {outcome: escalated, writes: [], reason: denied}
  the_carrier_refuses_the_apn:
    state: {link: down, service: refused, fails: {reconnect: rejected}}
    expect: {outcome: escalated, writes: link.reconnect}
  no_coverage:
    state: {link: down, service: no_coverage}
    expect: {outcome: escalated, writes: []}
  switched_off_by_a_person:
    state: {link: down, service: switched_off}
    expect: {outcome: escalated, writes: []}
  it_has_never_worked:
    about: The targets may be mistyped.
    state: {answers: silent, proven: false}
    expect: {outcome: escalated, writes: link.reconnect, reason: check the site file}
  edged_may_not_reconnect:
    state: {answers: silent, fails: {reconnect: denied}}
    expect: {outcome: unknown, writes: link.reconnect, reason: not allowed}
  the_manager_hangs:
    state: {answers: silent, fails: {status: timeout}}
    expect: {outcome: unknown, writes: [], reason: D-Bus}
  the_approver_declines:
    state: {answers: silent}
    policy: {rules: []}
    operator: {approves: false}
    expect: {outcome: escalated, writes: [], approvals: 1, reason: declined}
