# Written for edged in the style of real machine output, and model-labelled.
split: held-out
choices:
  door_open:
    means: the cold room's door has been left open
    examples: ["door open alarm", "door ajar for 10 minutes", "door did not close"]
  compressor:
    means: the compressor has tripped or will not start
    examples: ["compressor failed to start", "high pressure switch tripped", "compressor overload"]
  iced_up:
    means: the evaporator is iced or defrosting has failed
    examples: ["defrost timed out", "ice on the evaporator coil", "defrost heater broken"]
  probe:
    means: a temperature probe is broken or disconnected
    examples: ["probe 1 failure", "temperature sensor open circuit", "sensor reads -127 C"]
cases:
  door_open:
    - "ALARM dA: door switch active for more than 15 min"
    - "freezer 2 entrance not shut since 14:05"
    - "roller shutter stuck at 60%, bay exposed"
    - "reed contact DI1 open 900 s, fans stopped"
    - "walk-in left unlatched after delivery"
    - "A04 Door alarm"
    - "loading hatch still open at closing time"
    - "rear doors of the reefer trailer are open while cooling"
  compressor:
    - "HP cut-out at 28.4 bar, lockout after 3 trips"
    - "COMP1 contactor on but no run feedback"
    - "scroll motor protector open"
    - "oil pressure differential too low, comp 2 stopped"
    - "locked rotor amps on the condensing unit, start capacitor suspected"
    - "inverter compressor drive error U4, out of step"
    - "LP switch open, compressor short cycling"
    - "discharge temperature 131 C, compressor shut down"
  iced_up:
    - "Ed1: defrost ended by maximum duration, coil still at -9 C"
    - "frost build-up is blocking airflow through the cooler"
    - "heater current 0 A during defrost"
    - "evaporator fan obstructed by ice"
    - "hot gas valve did not open, coil not thawed"
    - "drain pan frozen solid"
    - "A11 max defrost time exceeded"
    - "coil is a block of ice, air-off flow down 70%"
  probe:
    - "E1: room NTC shorted"
    - "ds18b20 28-0316a2: CRC check failed, returns 85000"
    - "PT1000 input S3 resistance infinite"
    - "max31865: RTD high threshold fault"
    - "thermistor on channel 2 unplugged"
    - "air temperature jumped from 3 to 327.6 in one sample"
    - "thermocouple burnout on the product core input"
    - "w1_master: no thermometer found on the 1-wire bus"
  healthy:
    - "door closed"
    - "compressor started, suction 2.1 bar"
    - "defrost finished after 14 min, coil at 8 C"
    - "probe 1: 3.4 C, probe 2: -6.0 C"
    - "setpoint changed from 4 to 3 C"
    - "high pressure alarm cleared, compressor running"
    - "scheduled defrost starts at 02:00"
    - "sensor calibration verified, offset 0.1 K"
    - "door opened for 12 s"
    - "HACCP daily report written"
  unrelated:
    - "smtp: 535 authentication credentials invalid"
    - "SD card is write protected"
    - "BACnet: duplicate device instance 1001"
    - "lighting circuit 3 lamp failure"
    - "ValueError: time data '25/12' does not match format '%Y-%m-%d'"
    - "license expires in 9 days"
    - "cloud sync returned HTTP 500"
