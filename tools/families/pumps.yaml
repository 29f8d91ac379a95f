# Written for edged in the style of real machine output, and model-labelled.
split: held-out
choices:
  running_dry:
    means: the pump has no water to draw
    examples: ["dry run detected", "suction tank is empty", "pump lost its prime"]
  blockage:
    means: a pipe, filter or impeller is clogged
    examples: ["filter blocked", "discharge pressure too high with no flow", "impeller jammed"]
  leak:
    means: liquid is escaping from the system
    examples: ["leak detected", "water on the floor", "pressure falls with all valves shut"]
  bad_sensor:
    means: a level, flow or pressure sensor gives impossible readings
    examples: ["pressure sensor open circuit", "level reading out of range", "flow meter signal lost"]
cases:
  running_dry:
    - "P1 alarm 57: dry running"
    - "borehole level below the pump intake, motor underload"
    - "low-level float open in the break tank, nothing to pump"
    - "air in suction line, cavitation noise, flow 0"
    - "dosing pump: chemical drum empty"
    - "inlet pressure -0.8 bar, water shortage"
    - "well has run out, stopping for 30 min to recover"
    - "priming failed after 3 attempts, casing holds no liquid"
  blockage:
    - "strainer differential pressure 1.4 bar, limit 0.6"
    - "P2 ragging detected, deragging cycle did not free it"
    - "nozzle 3 clogged"
    - "occlusion in the outlet tube, back pressure 9.8 bar"
    - "intake screen fouled with debris"
    - "deadhead: 7.2 bar at the outlet and 0.0 l/min"
    - "membrane plugged, backwash had no effect"
    - "grinder pump obstructed by a foreign object"
  leak:
    - "bund sensor wet"
    - "seal chamber moisture probe tripped on pump 1"
    - "night flow 14 l/min with no demand, possible burst main"
    - "flood switch active in the pump room"
    - "hose rupture detected in the peristaltic head"
    - "tank level falling 3 cm/h with the outlet closed"
    - "drip tray is filling under the manifold"
    - "pressure hold test failed: lost 1.1 bar in 60 s"
  bad_sensor:
    - "AI2 loop current 0.3 mA, below 4 mA: wire break"
    - "ultrasonic level: no echo"
    - "PT-101 reads -327.68 bar"
    - "tank level 655.35 m, implausible"
    - "FT-3 value frozen at 12.40 for 6 hours"
    - "high float is on while low float is off, switches disagree"
    - "transmitter output 22.8 mA, NAMUR failure signal"
    - "magmeter: electrode fault, measurement invalid"
  healthy:
    - "P1 started, 42 l/min at 3.1 bar"
    - "suction tank refilled to 80%"
    - "filter backwash finished, differential pressure 0.1 bar"
    - "leak test passed"
    - "level sensor calibrated: 4 mA = 0 m, 20 mA = 5 m"
    - "duty changed from pump 1 to pump 2"
    - "dry run alarm reset, pump primed"
    - "daily total 18.4 m3"
    - "bund sensor dry"
    - "valve V3 opened on schedule"
  unrelated:
    - "SMS gateway: credit exhausted"
    - "RTC battery low, clock may be wrong"
    - "ftp upload of report.csv failed: 530 Login incorrect"
    - "kiosk door opened without a badge"
    - "java.lang.NullPointerException at Historian.flush(Historian.java:88)"
    - "firmware update aborted: signature mismatch"
    - "touchscreen controller not found"
