# Written for edged in the style of real machine output, and model-labelled.
split: tuning
choices:
  grid_fault:
    means: the inverter has left the grid because its voltage or frequency is wrong
    examples: ["grid overvoltage", "AC frequency out of range", "utility loss"]
  insulation:
    means: current is leaking to earth from the panels or their cables
    examples: ["isolation resistance too low", "ground fault detected", "residual current trip"]
  string_open:
    means: a string of panels gives little or no power
    examples: ["PV string 2 disconnected", "no input from MPPT 1", "string current is zero in daylight"]
  meter_lost:
    means: the inverter cannot talk to the energy meter
    examples: ["meter communication lost", "no reply from smart meter", "CT clamp not detected"]
cases:
  grid_fault:
    - "2025-06-11 12:40:02 WARN inverter[1]: event 101, Vac L2 257.3 V exceeds 10 min average limit"
    - "Fac Failure: 47.31 Hz"
    - "State 102: AC voltage too high, feed-in interrupted"
    - "anti-islanding triggered, relay opened"
    - "[sunspec] St=FAULT Evt1=GRID_DISCONNECT"
    - "No AC Connection (error 302)"
    - "mains undervoltage on phase 3, waiting 180 s to reconnect"
    - "E018 Bad net frequency"
  insulation:
    - "Riso Low: 0.08 MOhm, start prevented"
    - "alarm 2062 raised: Low Insulation Resistance, cause ID 1"
    - "GFCI device fault, leakage 312 mA"
    - "PV Isolation Fault"
    - "Jun 03 06:12:44 solar sbfspot[881]: event 3501 insulation failure, check generator"
    - "RCMU tripped after rain, sudden change of 60 mA"
    - "DC+ shorted to PE"
    - "earth fault lamp on; array to chassis measures 12 kOhm"
  string_open:
    - "pv3_current=0.00 A while pv1=8.4 A and pv2=8.3 A"
    - "String 4 abnormal: output far below its neighbours"
    - "DC input B: fuse blown"
    - "tracker 2 open circuit, Vpv 0 V at 950 W/m2"
    - "optimizers reporting: 0 of 14 on string A"
    - "[W][pv:211]: no production from the east array since sunrise"
    - "PV voltage too low on input 2, check the DC isolator"
    - "combiner box CB-3: channel 7 lost current"
  meter_lost:
    - "Error 401: Meter comm fault"
    - "dtsu666: read of holding registers timed out (3 of 3)"
    - "export limit fail-safe: no power reading for 30 s"
    - "ERROR dbus-cgwacs: Lost connection to energy meter on /dev/ttyUSB0"
    - "grid meter not found"
    - "RS485 link to the SDM630 is down"
    - "Meter_Comm_FAIL"
    - "current transformer unplugged, consumption unknown"
  healthy:
    - "Vac 231.4 V, Fac 50.01 Hz, Pac 3120 W"
    - "insulation test: 20.0 MOhm"
    - "grid relay closed, feeding in"
    - "2025-06-11 05:31:09 INFO inverter[1]: waking up, checking grid (58 s)"
    - "meter type SDM630 at address 2, serial 2210457"
    - "MPPT 2 tracking at 412 V, 7.9 A"
    - "alarm 2032 Grid Loss ended"
    - "daily yield 28.4 kWh written"
    - "grid code set to EN50549, overvoltage limit 253 V"
    - "string scan: 14 optimizers paired"
  unrelated:
    - "influxdb: write failed: retention policy not found: autogen"
    - "internal fan 1 abnormal"
    - "portal upload error: HTTP 401"
    - "EEPROM read/write failure"
    - "BMS: cell 9 imbalance 180 mV"
    - "Error: Cannot find module 'serialport'"
