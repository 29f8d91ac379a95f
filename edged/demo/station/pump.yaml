version: 1
name: pump
description: Flush the intake when the pump loses pressure.
devices: {pump: uart, valve: gpio}
inputs:
  lowest: {type: number, description: The lowest healthy pressure in bar}
health: {call: pump.pressure, ok: result.bar >= inputs.lowest}
watch: {every: 500ms, fail: 5 of 5}
try:
  - call: valve.pulse
    with: {duration: 2s}
    why: Low pressure with a rising current is usually a blocked intake.
    verify: 5s
