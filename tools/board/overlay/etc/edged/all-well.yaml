version: 1
name: all-well
devices: {relay: gpio, sensor: i2c, controller: uart}
health:
  - {call: relay.read, ok: result.active}
  - {call: sensor.measure, ok: result.plausible}
  - {call: controller.temperature, ok: "true"}
watch: {every: 1s}
try: {call: sensor.reset}
