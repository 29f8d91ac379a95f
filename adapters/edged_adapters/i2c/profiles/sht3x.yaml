version: 1
name: sht3x
description: Sensirion SHT30, SHT31 and SHT35 temperature and humidity sensors.
adapter: i2c

settings: {address: 0x44}

commands:
  # With no clock stretching, which a Raspberry Pi's controller gets wrong.
  measure:
    effect: read
    description: One reading, and whether it lies within the sensor's range
    write: 24 00
    wait: 20ms
    crc: sensirion
    read: {warmth: u16, moisture: u16}
    returns:
      celsius: {type: number, value: "{{ (175 * warmth / 65535 - 45) | round(2) }}"}
      humidity: {type: number, value: "{{ (100 * moisture / 65535) | round(1) }}"}
      plausible: {type: boolean, value: "{{ -40 < celsius < 125 }}"}

  status:
    effect: read
    write: f3 2d
    wait: 1ms
    crc: sensirion
    read:
      alert: {type: u16, bits: 15}
      heater: {type: u16, at: 0, bits: 13}
      was_reset: {type: u16, at: 0, bits: 4}

  reset:
    effect: idempotent
    description: Reset the chip, as at power-on
    write: 30 a2
    wait: 5ms
