# Written for edged, and model-labelled.
version: 1
site:
  devices:
    link:
      adapter: network
      interface: wwan0
      kind: cellular
      targets: [https://api.example.com, tls://broker.example.com:8883, ping://192.0.2.10]
    host: {adapter: host, reboot: true}
  workflows: {uplink-reboot: {}}
  policy:
    rules:
      - {tools: [link.renew, link.reconnect], action: allow, limit: 12 per 1h}
      - {tools: link.reset_radio, action: allow, limit: 3 per 6h}
      - {tools: host.reboot, action: allow, limit: 2 per 1d}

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
  host:
    state: {weak: false}
    power: {undervoltage: "{{ weak }}"}
    rules:
      - {on: reboot, when: "fails.get('reboot') == 'rejected'", fail: exit 1}
      - {on: reboot, when: "fails.get('reboot') == 'timeout'", fail: timeout}
      - {on: reboot, when: cure == 'reboot', after: 2m, set: *well}

well: plugged and link == 'up' and dns and (answers == 'reached' or answers is mapping)
resets: 'reset_radio|systemctl reboot'

cases:
  a_gentle_step_is_enough:
    state: {link: down, cure: reconnect}
    expect: {outcome: repaired, writes: link.reconnect}
  a_hung_driver:
    state: {plugged: false, cure: reboot}
    expect: {outcome: repaired, writes: host.reboot, resets: 1, reason: after a reboot}
  a_carriers_outage:
    about: The modem answers and finds no network, which no reboot can change.
    state: {link: no_carrier, service: unregistered}
    expect: {outcome: escalated, writes: link.reset_radio, resets: 1}
  the_reboot_is_refused:
    state: {plugged: false, fails: {reboot: rejected}}
    expect: {outcome: escalated, writes: host.reboot, resets: 1, reason: no reboot}
  the_reboot_never_comes:
    state: {plugged: false, fails: {reboot: timeout}}
    expect: {outcome: escalated, writes: host.reboot, resets: 1, reason: did not reboot within 5m}
  barred_sim:
    state: {link: down, service: denied}
    expect: {outcome: escalated, writes: []}
  a_weak_supply:
    state: {plugged: false, weak: true}
    expect: {outcome: escalated, writes: [], reason: too low}
  no_bus:
    state: {plugged: false, fails: {status: denied}}
    expect: {outcome: unknown, writes: []}
