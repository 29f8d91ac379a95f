version: 1
name: i2c-sensor
description: Bring an I2C sensor back by a soft reset, if retries do not.

devices: {sensor: i2c}
output: {type: object, properties: {try_power: {type: boolean}}}
state:
  symptom: {type: string, default: ""}

health: {call: sensor.measure, ok: result.plausible}
watch: {every: 30s, fail: 3 of 5, again: 1h}
budget: {steps: 20, tool_calls: 100, time: 5m}

start: look
nodes:
  # Polling is the retry: a missed ACK now and then is no fault.
  look: {verify: 10s, next: working, else: measure}
  measure:
    call: sensor.measure
    set: {symptom: "it reads {{ result | tojson }}"}
    next: [{when: result.plausible, to: look}, {to: reset}]
    on_error:
      set: {symptom: "{{ error.message }}"}
      next:
        - {when: error.code == 'owned', to: not_ours}
        - {when: error.code == 'bad_reply', to: reset}
        - {to: silent}

  reset:
    call: sensor.reset
    why: "{{ state.symptom }}"
    retry: 2
    next: recovered
    on_error: {only: [timeout, absent, bad_reply], next: silent}
  recovered: {verify: 10s, next: back, else: still_wrong}

  working: {end: healthy, reason: The sensor gives plausible readings., output: {try_power: false}}
  back: {end: repaired, reason: "A soft reset cured it: {{ state.symptom }}", output: {try_power: false}}
  not_ours: {end: escalated, reason: "{{ state.symptom }}", output: {try_power: false}}
  silent: {end: escalated, reason: "The sensor does not answer: {{ state.symptom }}", output: {try_power: true}}
  still_wrong: {end: escalated, reason: "A soft reset did not help: {{ state.symptom }}", output: {try_power: true}}
