version: 1
name: gnss
description: Give a GNSS receiver its time to get a fix, and say why if it gets none.

devices: {gnss: nmea}
inputs:
  acquire_time: {type: string, default: 15m, description: How long a cold start may take}

health: {call: gnss.status, ok: result.fix}
# The grace is for the cold start that follows the board's own.
watch: {every: 30s, fail: 4, grace: 15m}
budget: {steps: 20, tool_calls: 2000}

start: look
nodes:
  # Its time counts from when it talks, since gnss-power may be about to restart it.
  look:
    call: gnss.status
    retry: &patiently {attempts: 10, delay: 30s, backoff: 1, on: [timeout, absent, bad_reply]}
    next: [{when: result.fix, to: working}, {to: acquire}]
    on_error: unheard
  acquire: {verify: "{{ inputs.acquire_time }}", every: 15s, next: acquired, else: diagnose}

  diagnose:
    call: gnss.status
    retry: *patiently
    next:
      - {when: result.fix, to: acquired}
      - {when: result.state == 'frozen', to: frozen}
      - {when: "result.quality in ['manual', 'simulated']", to: pretends}
      - {when: result.antenna == 'short', to: shorted}
      # Some modules report an open antenna while they use their own, so the signal comes first.
      - {when: result.state == 'acquiring' and result.signal < 30, to: weak}
      - {when: result.state == 'acquiring', to: not_yet}
      - {when: result.antenna == 'open', to: no_antenna}
      - {when: result.state == 'no_signal' and result.antenna != 'unknown', to: no_sky}
      - {when: result.state == 'no_signal', to: deaf}
      - {to: no_detail}
    on_error: unheard
  unheard:
    next:
      - {when: error.code == 'timeout', to: hung}
      - {when: error.code == 'absent', to: gone}
      - {to: blind}

  working: {end: healthy, reason: The receiver has a fix.}
  acquired: {end: healthy, reason: The receiver got a fix by itself.}
  frozen:
    end: escalated
    reason: >-
      The receiver repeats one old fix, and its time stands still. It has either lost the sky or hung.
  pretends:
    end: escalated
    reason: "The receiver is set to give a {{ results.diagnose.quality }} position, which is no fix."
  shorted: {end: escalated, reason: The receiver reports a short circuit in its antenna or the cable.}
  weak:
    end: escalated
    reason: >-
      The receiver works, but its best signal is only {{ results.diagnose.signal }} dB-Hz. Check the
      antenna's power and its view of the sky.
  not_yet:
    end: escalated
    reason: >-
      The receiver hears {{ results.diagnose.tracked }} satellite(s), and has no fix after
      {{ inputs.acquire_time }}. Part of the sky may be hidden. A reset would only make it start again.
  no_antenna:
    end: escalated
    reason: The receiver works, and reports that its antenna is unplugged or has no power.
  no_sky:
    end: escalated
    reason: >-
      The receiver works and reports no fault in its antenna, but hears no satellite. It has no view
      of the sky, or is jammed.
  deaf:
    end: escalated
    reason: >-
      The receiver works, but hears no satellite. Its antenna has no power, is unplugged, or has no
      view of the sky.
  no_detail:
    end: escalated
    reason: >-
      The receiver works, and has no fix after {{ inputs.acquire_time }}. Switch on its GSV sentences
      to see what it hears.
  hung: {end: escalated, reason: "The receiver has hung, or has no power: {{ error.message }}"}
  gone: {end: escalated, reason: "The receiver's port is missing: {{ error.message }}"}
  blind: {end: unknown, reason: "The receiver cannot be read: {{ error.message }}"}
