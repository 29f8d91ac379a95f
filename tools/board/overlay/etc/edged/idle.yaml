version: 1
state_dir: /var/lib/edged
socket: /run/edged/edged.sock
model: {name: default}

devices:
  relay: {adapter: gpio, line: RELAY, direction: output, safe: active}
  sensor: {adapter: i2c, bus: 0, profile: ina219}
  controller:
    adapter: uart
    port: /dev/ttyS0
    commands:
      temperature: {effect: read, timeout: 10s, send: "TEMP?\n", expect: 'T=\d+\r\n'}

workflows: {all-well: {}}
