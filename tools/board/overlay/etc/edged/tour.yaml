version: 1
name: tour
description: Uses each of the kernel's buses.
devices: {relay: gpio, chip: i2c, bus: can, peer: can, controller: uart}
start: pulse
nodes:
  pulse: {call: relay.pulse, with: {duration: 200ms}, next: put}
  put: {call: chip.put, with: {value: 0x5A}, next: get}
  get: {call: chip.get, next: [listen, send]}
  listen: {call: peer.listen, with: {id: 0x123, within: 60s}, next: measure}
  send: {call: bus.send, with: {id: 0x123, data: ca fe}, timeout: 10s, next: measure}
  measure: {call: controller.temperature, next: finished}
  finished:
    end: done
    output: ["{{ results.get.value }}", "{{ results.listen.data }}", "{{ results.measure.celsius }}"]
