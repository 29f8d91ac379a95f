version: 1
name: ros-topic
description: Restart the driver behind a stale topic, unless the fault is not the driver's.

devices: {ros: ros2, host: host}
inputs:
  topic: {type: string}
  unit: {type: string, description: The systemd unit that publishes it}
  witness: {type: string, description: A topic that another process publishes steadily}
  within: {type: string, default: 3s}
  diagnostic: {type: string, minLength: 1, description: Part of the name of the driver's diagnostics}

health:
  call: ros.topic
  with: {topic: "{{ inputs.topic }}", within: "{{ inputs.within }}"}
  ok: result.fresh
watch: {every: 10s, fail: 3, grace: 1m, again: 30m}
budget: {steps: 20, tool_calls: 100, model_calls: 1, time: 10m}

start: look
nodes:
  look: {verify: 10s, next: working, else: witness}
  witness:
    call: ros.topic
    with: {topic: "{{ inputs.witness }}", within: 10s}
    next: [{when: result.fresh, to: diagnostics}, {to: all_stale}]
  diagnostics:
    call: ros.diagnostics
    with: {match: "{{ inputs.diagnostic }}"}
    next: [{when: "result.level in ['warn', 'error']", to: diagnose}, {to: restart}]

  diagnose:
    decide:
      evidence: "{{ results.diagnostics.text }}"
      choices:
        stuck:
          means: the driver has hung, or has stopped reading from its sensor
          match: ['No events recorded|Frequency too low']
          examples: [timed out waiting for data, read thread stopped, no frames received]
          next: restart
        hardware:
          means: the sensor itself is unplugged, blocked, dirty or damaged
          match: ['(?i)no such (file|device)']
          examples: [device not connected, window is contaminated, motor does not spin]
          next: needs_person
        meant:
          means: the sensor was stopped on purpose, by an operator or an emergency stop
          match: ['(?i)e-?stop|standby']
          examples: [emergency stop is pressed, paused by the user, disabled while docked]
          next: needs_person
      unsure: undiagnosed

  restart:
    call: host.restart_unit
    with: {unit: "{{ inputs.unit }}"}
    why: "{{ inputs.topic }} is stale, and other topics are not."
    next: recovered
    on_doubt: recovered
  recovered: {verify: 1m, next: back, else: still_stale}

  working: {end: healthy, reason: "{{ inputs.topic }} is fresh."}
  back: {end: repaired, reason: "{{ inputs.topic }} is fresh again after a restart of {{ inputs.unit }}."}
  still_stale: {end: escalated, reason: "{{ inputs.topic }} is stale even after a restart of {{ inputs.unit }}."}
  needs_person: {end: escalated, reason: "A restart will not fix this: {{ results.diagnostics.text }}"}
  undiagnosed: {end: unknown, reason: "No known fault fits: {{ results.diagnostics.text }}"}
  all_stale:
    end: escalated
    reason: >-
      {{ inputs.witness }} is stale too, so the fault is in the transport. If it began at a logout,
      set RemoveIPC=no in logind.conf.
