version: 1
name: modbus-device
description: Reset a Modbus device that reports a fault, and say what is wrong with one that cannot be read.

devices: {device: modbus}
inputs:
  resettable: {type: array, items: {type: integer}, description: The fault codes that a reset may clear}

health: {call: device.status, ok: not result.fault}
watch: {every: 30s, fail: 3 of 5, again: 15m}
budget: {steps: 20, tool_calls: 100, time: 10m}

start: look
nodes:
  # Each try connects afresh.
  look: {verify: 30s, every: 10s, next: working, else: status}
  status:
    call: device.status
    next:
      - {when: not result.fault, to: look}
      - {when: result.fault in inputs.resettable, to: reset}
      - {to: needs_person}
    on_error:
      next:
        - {when: error.code == 'rejected', to: wrong_map}
        - {when: error.code == 'bad_reply', to: noisy}
        - {to: silent}

  reset:
    call: device.reset
    why: "It reports fault {{ results.status.fault }}."
    next: recovered
    on_doubt: recovered
  recovered: {verify: 1m, next: back, else: will_not_clear}

  working: {end: healthy, reason: The device reports no fault.}
  back: {end: repaired, reason: "A reset cleared fault {{ results.status.fault }}."}
  will_not_clear: {end: escalated, reason: "Fault {{ results.status.fault }} did not clear."}
  needs_person: {end: escalated, reason: "Fault {{ results.status.fault }} is not one to reset unseen."}
  wrong_map: {end: escalated, reason: "The device answers, and refuses: {{ error.message }}"}
  noisy: {end: escalated, reason: "Check the line's termination and settings: {{ error.message }}"}
  silent: {end: escalated, reason: "It is off, asleep or cut off, and will be tried again: {{ error.message }}"}
