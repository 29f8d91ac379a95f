version: 1
name: at-modem
description: A cellular modem that speaks the AT commands of 3GPP TS 27.007.
adapter: uart

settings:
  # Every modem answers this, with or without a SIM, and no command below asks it.
  sync: {send: "AT+CFUN?\r", expect: '\+CFUN: *\d[\s\S]*?^OK\r?\n'}
  # A registration report starts with its state, and an answer with `<n>,` before the state.
  unsolicited: >-
    ^(RING|RDY|NO CARRIER|(NORMAL )?POWER(ED)? DOWN|\$G[A-Z]{4},.*|\+(CMTI|CGEV|CTZ[EV]|CIEV|QIND|QIURC):.*|\+C(G|E|5G)?REG: *\d+(, *".*)?)$

commands:
  ping:
    effect: read
    description: Whether the modem answers at all
    send: "AT\r"
    expect: &ok '^OK\r?\n'
    reject: &error '^(\+CM[ES] )?ERROR.*\n'

  registration:
    effect: read
    description: Whether the modem is registered for data, on any of 2G to 5G
    steps:
      # A modem answers ERROR for a generation that it lacks, which is no fault.
      - &lte {send: "AT+CEREG?\r", expect: &final '^(OK|(\+CM[ES] )?ERROR.*)\r?\n'}
      - &gprs {send: "AT+CGREG?\r", expect: *final}
      - &nr {send: "AT+C5GREG?\r", expect: *final}
    python: edged_adapters.uart.at:registration
    returns: &registration
      packet_service: {type: boolean}
      state: {type: string}

  signal:
    effect: read
    description: Signal strength, or null when the modem has none
    send: "AT+CSQ\r"
    expect: *ok
    reject: *error
    python: edged_adapters.uart.at:signal
    returns: &signal
      dbm: {type: [integer, "null"]}

  status:
    effect: read
    description: The SIM, the signal and the registration, with the modem's own words in `raw`
    timeout: 5s
    steps:
      - {send: "AT+CPIN?\r", expect: *final}
      - {send: "AT+CSQ\r", expect: *final}
      - *lte
      - *gprs
      - *nr
    python: edged_adapters.uart.at:status
    returns:
      <<: [*registration, *signal]
      sim: {type: string}
      raw: {type: string}

  restart:
    effect: unrepeatable
    description: Restart the modem's firmware
    timeout: 15s
    send: "AT+CFUN=1,1\r"
    expect: *ok
    reject: *error
