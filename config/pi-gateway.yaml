# yaml-language-server: $schema=schemas/site.json
# A Raspberry Pi 4 with a cellular modem, a climate sensor and a solar inverter.
version: 1
name: north-field
state_dir: /var/lib/edged
socket: /run/edged/edged.sock
model: {name: default}

devices:
  host:
    adapter: host
    units: [uplink.service]        # list it in 50-edged.polkit.rules too
  modem:
    adapter: uart
    port: /dev/serial/by-id/usb-Quectel_EC25-if02-port0
    profile: at-modem
  modem_supply: {adapter: gpio, line: GPIO17, direction: output, safe: active}
  climate: {adapter: i2c, bus: 1, profile: sht3x}
  climate_supply: {adapter: gpio, line: GPIO27, direction: output, safe: active}
  inverter:
    adapter: modbus
    port: /dev/serial/by-id/usb-FTDI_RS485-if00-port0
    commands:                      # take the addresses from your inverter's manual
      status: {effect: read, input: 105, read: {fault: u16}}
      reset: {effect: unrepeatable, holding: 32, write: 00 01}

workflows:
  board: {}
  modem: {devices: {supply: modem_supply}}
  climate: {graph: i2c-sensor-power, devices: {sensor: climate, supply: climate_supply}}
  inverter:
    graph: modbus-device
    devices: {device: inverter}
    inputs: {resettable: [7, 12]}
    watch: {mute: 19:00-08:00}     # it sleeps in the dark
  uplink: {graph: service, inputs: {unit: uplink.service}}

policy:
  rules:
    # No one can approve anything while the modem is down, so the model may choose these two.
    - {tools: [modem.restart, modem_supply.pulse], action: allow, limit: 2 per 6h, model: true}
    - {tools: [climate.reset, climate_supply.pulse], action: allow, limit: 4 per 6h}
    - {tools: host.restart_unit, action: allow, limit: 3 per 1h}
    - {tools: inverter.reset, action: ask, limit: 1 until repaired}
  interlocks:
    - {tools: "*.pulse", call: host.power, require: not result.undervoltage}

notify:
  fleet: {mqtt: broker.example.org, username: north-field, password_file: /etc/edged/mqtt-password}
