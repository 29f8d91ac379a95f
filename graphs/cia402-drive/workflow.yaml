version: 1
name: cia402-drive
description: Clear a drive's passing fault with one edge, and leave the motor unpowered.

devices: {drive: cia402}
inputs:
  resettable:
    type: array
    items: {type: integer}
    default: [0x32, 0x81, 0x82, 0x86]
    description: The high bytes of the error codes to reset. These are DC link voltage, communication and following errors
  enable: {type: boolean, default: false, description: Power the motor again afterwards}

health:
  call: drive.status
  ok: not result.fault and (result.state == 'operation enabled' or not inputs.enable)
watch: {every: 5s, fail: 2}
budget: {steps: 20, tool_calls: 100, time: 5m}

start: look
nodes:
  look: {verify: 2s, next: working, else: status}
  status:
    call: drive.status
    next: [{when: result.fault, to: save_code}, {to: switched_off}]
  save_code:
    call: drive.error
    next: [{when: result.code | shift_right(8) in inputs.resettable, to: reset}, {to: needs_person}]

  reset:
    call: drive.reset_fault
    why: "The drive is in fault {{ results.save_code.hex }}."
    next: settle
    on_doubt: settle
  settle: {wait: 1s, next: cleared}
  cleared:
    call: drive.status
    next:
      - {when: result.fault, to: will_not_clear}
      - {when: inputs.enable, to: zero_velocity}
      - {to: stays_clear}
  stays_clear: {verify: 0s, next: left_off, else: will_not_clear}

  # The drive still holds its old targets, and would go for them the moment that it is enabled.
  zero_velocity: {call: drive.zero_velocity, next: where}
  where: {call: drive.position, next: stay_there}
  stay_there:
    call: drive.set_target_position
    with: {position: "{{ results.where.position }}"}
    next: enable
    on_doubt: switched_off
  enable: {call: drive.enable, why: "The fault is cleared, and the targets are zeroed.", next: enabled, on_doubt: enabled}
  enabled: {verify: 3s, next: running, else: will_not_clear}

  working: {end: healthy, reason: The drive has no fault.}
  left_off: {end: repaired, reason: "Fault {{ results.save_code.hex }} is cleared. The motor is left unpowered."}
  running: {end: repaired, reason: "Fault {{ results.save_code.hex }} is cleared, and the motor holds its place."}
  switched_off: {end: escalated, reason: "The drive has no fault, and is not enabled. That is left to a person."}
  needs_person: {end: escalated, reason: "Fault {{ results.save_code.hex }} is not one to reset unseen."}
  will_not_clear: {end: escalated, reason: "Fault {{ results.save_code.hex }} did not clear, so its cause is still there."}
