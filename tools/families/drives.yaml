# Written for edged in the style of real machine output, and model-labelled.
split: held-out
choices:
  overcurrent:
    means: the motor draws too much current or has stalled
    examples: ["motor overcurrent", "rotor locked", "output phase short circuit"]
  overtemperature:
    means: the motor or the drive is too hot
    examples: ["drive overtemperature", "motor winding at 140 C", "heatsink too hot"]
  encoder:
    means: position feedback from the encoder is lost or wrong
    examples: ["encoder signal lost", "hall sensor error", "feedback cable broken"]
  safety_stop:
    means: an emergency stop or safety circuit is holding the drive
    examples: ["emergency stop pressed", "safe torque off active", "guard door open"]
cases:
  overcurrent:
    - "EMCY node 4: 0x2310 continuous over current"
    - "axis0 error: MOTOR_ERROR_CURRENT_LIMIT_VIOLATION"
    - "VFD trip OC1: excess current during acceleration"
    - "FAULT_CODE_ABS_OVER_CURRENT, 152.3 A"
    - "conveyor M3 stall: 0 rpm at full torque for 2 s"
    - "F0001 Iout 38.4A > 2x rated"
    - "tmc2209: short to ground on coil A"
    - "IGBT desaturation detected on phase U"
  overtemperature:
    - "EMCY node 2: 0x4310 excess temperature drive"
    - "FAULT_CODE_OVER_TEMP_FET, 103 C"
    - "PTC thermistor tripped on the spindle motor"
    - "servo 5 shutdown: internal temp 81 exceeds limit 80"
    - "TMC driver reports otpw=1 ot=1 (OvertempError!)"
    - "inverter alarm OH: cooling fin 96 degC"
    - "joint 3 thermal derating to 40%"
    - "power stage is overheating, check the cabinet fan"
  encoder:
    - "ENCODER_ERROR_CPR_POLEPAIRS_MISMATCH"
    - "EMCY node 1: 0x7305 incremental sensor 1 fault"
    - "illegal hall state 0b111 on the left wheel"
    - "A.C90 absolute encoder communication error"
    - "resolver amplitude too low, sin/cos out of range"
    - "BiSS-C position frame CRC failed 50 times in a row"
    - "AS5047: magnet not detected, angle invalid"
    - "quadrature counts frozen while the shaft is turning"
  safety_stop:
    - "STO inputs A and B low, power stage inhibited"
    - "E-STOP chain open at station 2"
    - "safety relay K1 dropped out: light curtain interrupted"
    - "Robot mode: PROTECTIVE_STOP, safeguard input active"
    - "laser scanner OSSD off, person in the protective field"
    - "estop_button=1, motors disabled"
    - "pull-cord switch operated on conveyor 4"
    - "interlock: enclosure gate unlocked, drive enable removed"
  healthy:
    - "statusword 0x0237: operation enabled"
    - "motor current 2.1 A, 1450 rpm"
    - "drive temperature 41 C"
    - "encoder index found, offset calibration done"
    - "emergency stop released, safety circuit closed"
    - "homing complete on axis 2"
    - "overtemperature warning cleared"
    - "EMCY node 4: 0x0000 error reset or no error"
    - "STO self test passed"
    - "parameter set 2 saved to EEPROM"
  unrelated:
    - "ntpd: no server suitable for synchronization found"
    - "FileNotFoundError: [Errno 2] No such file or directory: 'recipe.csv'"
    - "HMI: login failed for user operator"
    - "label printer out of paper"
    - "OPC UA: BadCertificateUntrusted"
    - "apt: dpkg was interrupted, you must manually run 'dpkg --configure -a'"
    - "redis: MISCONF Errors writing to the AOF file"
