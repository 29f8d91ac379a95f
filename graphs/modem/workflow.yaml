version: 1
name: modem
description: Bring a cellular modem back, and leave a working one alone.

devices: {modem: at-modem, supply: gpio, host: host}
inputs:
  off_time: {type: string, default: 5s}
  boot_time: {type: string, default: 2m, description: How long it takes to start and register}
state:
  symptom: {type: string, default: ""}

health: {call: modem.registration, ok: result.packet_service}
watch:
  every: 30s
  fail: 3 of 5
  grace: 2m
  again: 1h
  mute: {call: host.power, when: result.undervoltage}
budget: {steps: 50, tool_calls: 200, model_calls: 1, time: 20m}

start: look
nodes:
  look: {verify: 20s, next: working, else: ask_modem}

  ask_modem:
    call: modem.status
    set: {symptom: "{{ result.raw }}"}
    next:
      - {when: "'SIM' in result.sim and 'busy' not in result.sim", to: sim}
      - {when: result.state == 'denied', to: denied}
      - {when: result.dbm is none or result.dbm < -108, to: coverage}
      - {to: read_log}
    on_error:
      set: {symptom: "{{ error.message }}"}
      next: [{when: "error.code in ['owned', 'denied']", to: not_ours}, {to: cycle}]

  # It answers, and has a SIM and a signal. Only the log can say why it is not registered.
  read_log:
    graph: recent-log
    with: {match: "(?i)modem|qmi|mbim|wwan|ppp", since: 10m}
    set: {symptom: "{{ result.output or state.symptom }}"}
    next: diagnose
  diagnose:
    decide:
      evidence: "{{ state.symptom }}"
      choices:
        stuck:
          means: the modem's firmware has crashed or is stuck
          match: ['(?i)firmware crash|transaction timed out']
          examples: [baseband assert, radio stack not responding, modem subsystem restarted itself]
          call: modem.restart
          why: "{{ state.symptom }}"
          next: restarted
        account:
          means: the carrier refuses this SIM or its subscription
          match: ['(?i)reject cause|not subscribed']
          examples: [subscription expired, roaming not allowed, out of credit]
          next: denied
        coverage:
          means: there is no usable network in range
          examples: [no suitable cell, out of coverage, still searching for a network]
          next: coverage
      unsure: undiagnosed
    on_doubt: restarted
    on_error: {only: [timeout, absent, rejected, bad_reply], next: cycle}
  restarted: {verify: "{{ inputs.boot_time }}", next: by_restart, else: cycle}

  cycle:
    graph: power-cycle
    with: {off_time: "{{ inputs.off_time }}", why: "{{ state.symptom }}"}
    next: [{when: result.outcome == 'done', to: cycled}, {to: not_cycled}]
  cycled: {verify: "{{ inputs.boot_time }}", next: by_power, else: still_down}

  working: {end: healthy, reason: The modem is registered for data.}
  by_restart: {end: repaired, reason: The modem registered again after a restart.}
  by_power: {end: repaired, reason: The modem registered again after a power cycle.}
  still_down: {end: escalated, reason: "A power cycle did not bring the modem back: {{ state.symptom }}"}
  not_cycled: {end: escalated, reason: "{{ results.cycle.reason }}"}
  sim: {end: escalated, reason: "The SIM needs a person: {{ state.symptom }}"}
  denied: {end: escalated, reason: "The carrier refuses it, and resets make that worse: {{ state.symptom }}"}
  coverage: {end: escalated, reason: "There is no coverage, or no antenna: {{ state.symptom }}"}
  not_ours: {end: escalated, reason: "edged may not use the port: {{ state.symptom }}"}
  undiagnosed: {end: unknown, reason: "No known fault fits: {{ state.symptom }}"}
