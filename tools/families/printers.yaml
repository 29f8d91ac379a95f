# Written for edged in the style of real machine output, and model-labelled.
split: tuning
choices:
  heater:
    means: a heater does not reach or hold its temperature
    examples: ["heating failed", "thermal runaway", "bed is not warming up"]
  thermistor:
    means: a temperature sensor is disconnected or shorted
    examples: ["thermistor open circuit", "MINTEMP triggered", "temperature sensor reads -14 C"]
  filament:
    means: the filament has run out or is jammed
    examples: ["filament runout", "nozzle clogged", "extruder is skipping"]
  homing:
    means: an axis cannot find its end stop or the probe fails
    examples: ["homing failed", "endstop not triggered", "probing failed"]
  board_link:
    means: the host has lost contact with the printer's control board
    examples: ["lost communication with MCU", "serial connection closed", "printer does not answer"]
cases:
  heater:
    - "Heater extruder not heating at expected rate"
    - "Error:Thermal Runaway, system stopped! Heater_ID: bed"
    - "Heater 1 fault: temperature rising too slowly: expected 1.9C/sec measured 0.2C/sec"
    - "PREHEAT ERROR"
    - "hotend fell 18 C below target at full PWM"
    - "M190 gave up after 20 min at 41/100"
  thermistor:
    - "MCU 'mcu' shutdown: ADC out of range"
    - "Err: MINTEMP BED"
    - "Thermocouple reader fault: open connection"
    - "sensor 1 read error: short to ground"
    - "NTC on T0 shows 499.9 C at power-on"
    - "max31865: RTD input is disconnected"
  filament:
    - "Filament Sensor spool_sensor: runout event detected, Time 8812.41"
    - "Extruder 0 reported 'too little movement'"
    - "AMS slot 2 is empty, insert a new spool"
    - "MMU: FINDA didn't trigger, load to the nozzle failed"
    - "feeder gear is grinding, nothing extruded for 30 mm"
    - "spool tangled, print paused"
  homing:
    - "!! No trigger on y after full movement"
    - "BLTouch failed to verify sensor state; retrying."
    - "Endstop x still triggered after retract"
    - "Error: G28: Z probe already triggered at start of probing move"
    - "ALARM:9 could not find limit switch within search distance"
    - "Probe samples exceed samples_tolerance"
  board_link:
    - "mcu 'mcu': Unable to open serial port: [Errno 2] could not open port"
    - "Changing monitoring state from \"Printing\" to \"Offline after error\": SerialException"
    - "Timeout with MCU 'EBBCan' (eventtime=4411.2)"
    - "Too many consecutive timeouts, printer still connected and alive?"
    - "Got EOF when reading from device"
    - "no 'ok' from the firmware for 120 s"
  healthy:
    - "Recv: ok T:209.8 /210.0 B:60.1 /60.0"
    - "Loaded MCU 'mcu' 112 commands"
    - "probe at 110.000,110.000 is z=1.482500"
    - "Filament Sensor spool_sensor: insert event detected"
    - "x:open y:open z:open"
    - "PID parameters: pid_Kp=22.2 pid_Ki=1.08 pid_Kd=114"
    - "Changing monitoring state from \"Connecting\" to \"Operational\""
    - "thermal runaway protection is on for all heaters"
    - "all axes homed"
    - "Print done in 3 h 12 min, 41 g used"
  unrelated:
    - "Option 'pin' in section 'fan' must be specified"
    - "Unknown command:\"M900\""
    - "webcam snapshot failed: connection refused"
    - "plugin bedlevelvisualizer is not compatible with this Python"
    - "timelapse render error: ffmpeg exited with 1"
    - "enclosure door opened during the print"
