version: 1
name: power-cycle
description: Cut a device's supply for a moment, unless the board's own supply is too low.

devices: {supply: gpio, host: host}
inputs:
  off_time: {type: string, default: 5s}
  why: {type: string, default: ""}

start: board
nodes:
  board:
    call: host.power
    next: [{when: result.undervoltage, to: too_weak}, {to: cut}]

  cut:
    call: supply.pulse
    with: {duration: "{{ inputs.off_time }}"}
    why: "{{ inputs.why }}"
    next: cycled
    on_doubt: cycled           # it may have happened: let the caller look, and do not do it again

  cycled: {end: done}
  too_weak:
    end: escalated
    reason: The board's supply voltage is too low, and the surge of a power cycle could stop it.
