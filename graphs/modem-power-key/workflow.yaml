version: 1
name: modem-power-key
description: Restart a silent modem by its power key, which toggles, confirming each press.

devices: {modem: at-modem, key: gpio, status: gpio}
inputs:
  off_press: {type: string, default: 3.5s, description: See the module's hardware manual}
  on_press: {type: string, default: 1.2s}
  settle: {type: string, default: 30s, description: How long the status pin takes to follow}

health: {call: modem.ping, ok: "true"}
watch: {every: 30s, fail: 3 of 5, grace: 1m, again: 1h}
budget: {steps: 20, tool_calls: 100, time: 10m}

start: look
nodes:
  look: {verify: 10s, next: working, else: ping}
  ping:
    call: modem.ping
    next: look
    on_error:
      next: [{when: "error.code in ['timeout', 'bad_reply']", to: is_it_on}, {to: not_the_modem}]
  is_it_on:
    call: status.read
    next: [{when: result.active, to: press_off}, {to: press_on}]

  press_off:
    call: key.pulse
    with: {duration: "{{ inputs.off_press }}"}
    why: The modem is on, and does not answer.
    next: going_off
    on_doubt: going_off
  going_off: {wait: "{{ inputs.settle }}", next: is_it_off}
  is_it_off:
    call: status.read
    next: [{when: result.active, to: stays_on}, {to: press_on}]

  press_on:
    call: key.pulse
    with: {duration: "{{ inputs.on_press }}"}
    why: The modem is off.
    next: started
    on_doubt: started
  started: {verify: 1m, next: back, else: stays_silent}

  working: {end: healthy, reason: The modem answers.}
  back: {end: repaired, reason: The modem answers again after its power key was pressed.}
  not_the_modem: {end: escalated, reason: "The key will not help: {{ error.message }}"}
  stays_on:
    end: escalated
    reason: The status pin stayed on. The modem needs a longer off_press, or its supply cut.
  stays_silent: {end: escalated, reason: "The modem was switched on, and does not answer."}
