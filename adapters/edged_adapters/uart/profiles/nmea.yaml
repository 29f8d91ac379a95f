version: 1
name: nmea
description: A GNSS receiver that sends NMEA 0183 by itself.
adapter: uart

settings:
  baud: 9600
  # A u-blox receiver reports its antenna only at start-up and on a change, so these are kept.
  unsolicited: '\$(..TXT,[\d,]+ANT(STATUS|ENNA)|PGTOP,11,|PSTMANTENNASTATUS,)'

commands:
  status:
    effect: read
    description: Whether it has a fix, how many satellites it hears, and the state of its antenna
    listen: true
    # Some receivers list their satellites only every five seconds.
    timeout: 6s
    python: edged_adapters.uart.nmea:status
    returns:
      fix: {type: boolean}
      state: {enum: [fixed, acquiring, no_signal, no_fix, frozen]}
      quality: {enum: [none, gnss, differential, rtk_float, rtk, estimated, manual, simulated]}
      used: {type: [integer, "null"]}
      tracked: {type: [integer, "null"]}
      in_view: {type: [integer, "null"]}
      signal: {type: [integer, "null"]}
      hdop: {type: [number, "null"]}
      antenna: {enum: [ok, open, short, internal, unknown]}
