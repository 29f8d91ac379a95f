version: 1
name: cia402
description: A motor drive with the CiA 402 profile, over SDO. A master that sends PDOs overrides it.
adapter: can

commands:
  status:
    effect: read
    sdo: 0x6041
    read: {word: u16}
    python: edged_adapters.can.cia402:status
    returns:
      state: {type: string}
      fault: {type: boolean}
      warning: {type: boolean}
      word: {type: integer}

  error:
    effect: read
    description: The code of the last fault, which a reset erases
    sdo: 0x603F
    read: {code: u16}
    returns: {code: {type: integer}, hex: {type: string, value: "{{ '0x%04X' % code }}"}}

  reset_fault:
    effect: unrepeatable
    description: One rising edge on bit 7 of the control word. It leaves the drive disabled
    steps:
      - {sdo: 0x6040, write: 00 00}
      - {sdo: 0x6040, write: 80 00, pause: 50ms}
      - {sdo: 0x6040, write: 00 00}

  zero_velocity:
    effect: idempotent
    description: Forget the old target velocity, which the drive would take up as it is enabled
    sdo: 0x60FF
    write: 00 00 00 00

  position:
    effect: read
    sdo: 0x6064
    read: {position: i32}

  targets:
    effect: read
    description: What the drive would do if it were enabled now
    steps:
      - {sdo: 0x60FF, read: {velocity: i32}}
      - {sdo: 0x607A, read: {target: i32}}
      - {sdo: 0x6064, read: {position: i32}}
    returns:
      velocity: {type: integer}
      distance: {type: integer, value: "{{ (target - position) | abs }}"}

  set_target_position:
    effect: unrepeatable
    args: {position: {type: integer, minimum: -2147483648, maximum: 2147483647}}
    sdo: 0x607A
    write: {type: i32, value: "{{ position }}"}

  enable:
    effect: unrepeatable
    description: Power the motor. It may move
    steps:
      - {sdo: 0x6040, write: 06 00, pause: 50ms}
      - {sdo: 0x6040, write: 07 00, pause: 50ms}
      - {sdo: 0x6040, write: 0f 00}

  disable:
    effect: idempotent
    description: Take the power off the motor
    sdo: 0x6040
    write: 00 00
