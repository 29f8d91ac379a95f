version: 1
state_dir: /var/lib/edged
socket: /run/edged/edged.sock

devices:
  host: {adapter: host, units: [example.service], usb: [1-1]}
  relay: {adapter: gpio, line: RELAY, direction: output, safe: active}
  lamp: {adapter: gpio, chip: 9030000.pl061, line: 1, direction: output, safe: inactive}
  button: {adapter: gpio, line: BUTTON, edges: true, debounce: 5ms}
  chip:
    adapter: i2c
    bus: SMBus stub
    address: 0x48
    commands:
      get: {effect: read, register: 0x10, read: {value: u8}}
      put:
        effect: idempotent
        args: {value: {type: integer, minimum: 0, maximum: 255}}
        register: 0x10
        write: "{{ value }}"
  eeprom: {adapter: i2c, bus: 0, address: 0x50}
  bus: {adapter: can, interface: can0}
  peer: {adapter: can, interface: can1}
  controller:
    adapter: uart
    port: /dev/ttyS0
    commands: &controller
      temperature:
        effect: read
        timeout: 10s
        send: "TEMP?\n"
        expect: 'T=(?P<celsius>\d+)\r\n'
        returns: {celsius: {type: number}}
      dose: {effect: unrepeatable, timeout: 20s, send: "DOSE\n", expect: 'OK\r\n'}
  dongle:
    adapter: uart
    port: /dev/serial/by-id/usb-QEMU_QEMU_USB_SERIAL_1-if00-port0
    commands: *controller

workflows: {tour: {}, dosing: {}}

policy:
  rules:
    - {tools: ["*", bus.send, eeprom.write], action: allow}
