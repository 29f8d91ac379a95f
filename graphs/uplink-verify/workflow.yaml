version: 1
name: uplink-verify
description: Give an uplink time to come back after a step, and otherwise diagnose it afresh.

devices: {link: network}
inputs:
  within: {type: string, default: 2m}
  connect: {type: boolean, default: true, description: The step may have left it disconnected}
state:
  connected: {type: boolean, default: false}

health: {call: link.check, ok: result.flows}

start: wait
nodes:
  wait: {verify: "{{ inputs.within }}", next: diagnose, else: diagnose}

  diagnose:
    call: link.diagnose
    next:
      - {when: result.flows, to: forget}
      - when: >-
          inputs.connect and not state.connected and 'reconnect' in result.steps
          and result.fault in ['absent', 'down', 'no_carrier', 'no_address']
        to: connect
      - {to: known}

  connect:
    call: link.reconnect
    why: "{{ results.diagnose.detail }}"
    set: {connected: true}
    next: wait
    on_error: {only: [timeout, absent, rejected, interrupted, limited], set: {connected: true}, next: wait}

  # The outage is over, so the next one starts with no back-off.
  forget:
    for_each: [pause, hours]
    call: store.delete
    with: {namespace: [uplink, "{{ results.diagnose.interface }}"], key: "{{ item }}"}
    next: known

  known: {end: done, output: "{{ results.diagnose }}"}
