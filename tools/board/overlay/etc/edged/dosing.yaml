version: 1
name: dosing
devices: {relay: gpio, controller: uart}
health: {call: controller.temperature, ok: result.celsius < 60}
start: pulse
nodes:
  pulse: {call: relay.pulse, with: {duration: 200ms}, next: dose}
  dose: {call: controller.dose, on_doubt: cooled, next: cooled}
  cooled: {verify: 1m, next: repaired, else: failed}
  repaired: {end: repaired}
  failed: {end: escalated}
