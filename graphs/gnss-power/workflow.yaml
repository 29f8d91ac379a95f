version: 1
name: gnss-power
description: Power-cycle a GNSS receiver that has fallen silent, and never one that is talking.

devices: {gnss: nmea, supply: gpio, host: host}
inputs:
  silence: {type: string, default: 2m, description: How long it must send nothing at all}
  off_time: {type: string, default: 5s}
  boot_time: {type: string, default: 1m, description: How long it takes to start talking}
state:
  symptom: {type: string, default: ""}

# Not the fix. edged makes this check again before a write that has waited for an approver or a
# reboot, and a receiver that has begun to acquire by then must pass it.
health: {call: gnss.status, ok: "true"}
watch:
  every: 1m
  fail: 2
  grace: 1m
  again: 1h
  mute: {call: host.power, when: result.undervoltage}
budget: {steps: 30, tool_calls: 2000}

start: look
nodes:
  look: {verify: "{{ inputs.silence }}", every: 1s, next: working, else: listen}
  listen:
    call: gnss.status
    next: working
    on_error:
      set: {symptom: "{{ error.message }}"}
      next:
        - {when: error.code == 'timeout', to: cycle}
        - {when: error.code == 'absent', to: read_usb_log}
        - {to: blind}

  read_usb_log:
    graph: recent-log
    with: {match: '(?i)(usb|hub).*over-?current', since: 1h}
    next:
      - {when: result.outcome != 'done', to: usb_unknown}
      - {when: result.output, to: overloaded}
      - {to: cycle}

  cycle:
    graph: power-cycle
    with: {off_time: "{{ inputs.off_time }}", why: "{{ state.symptom }}"}
    next: [{when: result.outcome == 'done', to: cycled}, {to: not_cycled}]
  cycled: {verify: "{{ inputs.boot_time }}", next: back, else: still_silent}

  working: {end: healthy, reason: The receiver is talking.}
  back: {end: repaired, reason: The receiver talks again after a power cycle. A fix can take 15 minutes more.}
  still_silent: {end: escalated, reason: "A power cycle did not bring the receiver back: {{ state.symptom }}"}
  not_cycled: {end: escalated, reason: "{{ results.cycle.reason }}"}
  overloaded: {end: escalated, reason: "Check the cable and the load: {{ results.read_usb_log.output }}"}
  usb_unknown: {end: unknown, reason: "{{ state.symptom }}. {{ results.read_usb_log.reason }}"}
  blind: {end: unknown, reason: "The receiver cannot be read: {{ state.symptom }}"}
