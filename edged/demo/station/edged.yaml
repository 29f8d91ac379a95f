# A pump station of the fleet demo. All its devices are simulated.
version: 1
devices:
  pump:
    adapter: uart
    port: /dev/ttyUSB0
    commands:
      pressure:
        effect: read
        send: "P?\n"
        expect: 'P=(?P<bar>[\d.]+) I=(?P<amps>[\d.]+)\n'
        returns: {bar: {type: number}, amps: {type: number}}
    simulated:
      state: {bar: 3.2, blocked: false, jammed: false}
      rules:
        - on: ^P
          set: {bar: "{{ ((0.8 * bar + 0.1) if blocked or jammed else 3.2) | round(2) }}"}
          reply: "P={{ bar }} I={{ (9.5 - 1.5 * bar) | round(1) }}\n"
  valve:
    adapter: gpio
    line: GPIO17
    direction: output
    safe: inactive
    simulated:
      rules:
        - {on: ^active, set: {blocked: false}}
  host:
    adapter: host
    simulated:
      log: "{{ '[ 8840.120554] hwmon hwmon1: Undervoltage detected!' if jammed else '' }}"

workflows:
  pump: {inputs: {lowest: 2}}

policy:
  rules:
    - {tools: valve.pulse, action: ask, limit: 10 per 1h}
