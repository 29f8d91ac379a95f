# Written for edged, and model-labelled.
version: 1
site:
  devices:
    link:
      adapter: network
      interface: wwan0
      kind: cellular
      targets: [https://api.example.com, tls://broker.example.com:8883, ping://192.0.2.10]
    host: {adapter: host}
    supply: {adapter: gpio, line: GPIO17, direction: output, safe: active}
  workflows: {uplink-power: {}}
  policy:
    rules:
      - {tools: [link.renew, link.reconnect], action: allow, limit: 12 per 1h}
      - {tools: [link.reset_radio, supply.pulse], action: allow, limit: 3 per 6h}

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
  supply:
    rules:
      - {on: ^active, when: cure == 'supply' and held >= 3, after: 40s, set: *well}
  host:
    state: {weak: false}
    power: {undervoltage: "{{ weak }}"}

well: plugged and link == 'up' and dns and (answers == 'reached' or answers is mapping)
resets: 'reset_radio|supply: inactive'

cases:
  a_gentle_step_is_enough:
    state: {link: down, cure: reconnect}
    expect: {outcome: repaired, writes: link.reconnect}
  gone_from_usb:
    state: {plugged: false, cure: supply}
    expect: {outcome: repaired, writes: supply.pulse, resets: 1}
  a_lasting_outage:
    state: {link: no_carrier, service: unregistered}
    expect: {outcome: escalated, writes: [link.reset_radio, supply.pulse], resets: 2, reason: did not help}
  the_reset_shows_a_barred_sim:
    state: {link: no_carrier, service: unregistered, becomes: {service: denied}}
    expect: {outcome: escalated, writes: link.reset_radio, resets: 1, reason: denied}
  barred_sim:
    state: {link: down, service: denied}
    expect: {outcome: escalated, writes: []}
  a_weak_supply:
    state: {plugged: false, weak: true}
    expect: {outcome: escalated, writes: [], reason: too low}
  no_bus:
    state: {plugged: false, fails: {status: denied}}
    expect: {outcome: unknown, writes: []}
