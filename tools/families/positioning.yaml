# Written for edged in the style of real machine output, and model-labelled.
split: tuning
choices:
  no_fix:
    means: the GNSS receiver sees too few satellites to give a position
    examples: ["no GPS fix", "0 satellites in view", "position lost"]
  antenna:
    means: the antenna is disconnected or short-circuited
    examples: ["antenna open", "antenna short detected", "no antenna current"]
  interference:
    means: the signal is being jammed or spoofed
    examples: ["jamming detected", "spoofing suspected", "high RF noise floor"]
  corrections:
    means: RTK corrections are not arriving
    examples: ["NTRIP connection lost", "RTCM data is 40 s old", "no data from the base station"]
  receiver_silent:
    means: the receiver sends nothing, or only garbage, on its port
    examples: ["no NMEA data", "GPS device not responding", "bad checksum in sentence"]
cases:
  no_fix:
    - "gpspipe: TPV mode=1 (NO FIX) for 600 s"
    - "[WARN] [1718031122.402] [navsat_transform]: GPS fix status is -1, ignoring the message"
    - "PreArm: Need 3D Fix"
    - "sats used 2, HDOP 99.99"
    - "acquisition timed out after 300 s, only 3 SVs tracked"
    - "location unavailable: sky view obstructed"
    - "GNSS: lost lock on all channels"
  antenna:
    - "$GNTXT,01,01,01,ANTSTATUS=OPEN*2B"
    - "MON-HW aStatus: SHORT, aPower: OFF"
    - "minor alarm: antenna cable fault"
    - "LNA bias overcurrent, feed switched off"
    - "ublox: ANT supervisor reports nothing connected"
    - "active antenna draws 0 mA (expected 5 to 30)"
  interference:
    - "MON-RF jammingState=3 (critical), jamInd 241"
    - "GPS: multiple spoofing indications"
    - "AGC saturated on L1, CW interferer at 1575.1 MHz"
    - "OSNMA authentication failed; signals may be counterfeit"
    - "C/N0 fell 18 dB on every satellite at once, wideband noise present"
    - "[septentrio_gnss_driver]: RF interference not mitigated in band L2"
  corrections:
    - "[ntrip_client]: RTCM data not received for 4 seconds, reconnecting"
    - "str2str: caster refused mountpoint, received SOURCETABLE"
    - "differential age 87.0 s, dropping from RTK fixed to single"
    - "base link radio: nothing heard for 2 min"
    - "rtkrcv: no base station observation data"
    - "Unable to connect socket to the correction service"
  receiver_silent:
    - "gpsd:ERROR: SER: device open of /dev/ttyACM0 failed: No such file or directory"
    - "No GPS data received: check wiring"
    - "[ERROR] [ublox_gps]: U-Blox: timed out waiting for ACK to CFG-PRT"
    - "nmea_serial_driver: Received a sentence with an invalid checksum"
    - "autobaud failed at every speed, 0 valid packets"
    - "gpsd:WARN: /dev/ttyS0 is offline (no bytes in 15 s)"
  healthy:
    - "$GNTXT,01,01,02,ANTSTATUS=OK*25"
    - "3D fix, 17 satellites, HDOP 0.7"
    - "[INFO] [ntrip_client]: Connected to caster, mountpoint VRS_3"
    - "gpsd:INFO: /dev/ttyACM0 identified as type u-blox, 1 sec @ 38400bps"
    - "jamming monitor enabled, threshold 15 dB"
    - "RTK fixed, correction age 1.0 s, baseline 4.2 km"
    - "time to first fix 29 s"
    - "survey-in finished, accuracy 0.9 m"
    - "pps pps0: new PPS source pps@12.-1"
    - "GPS 1: detected as u-blox at 230400 baud"
  unrelated:
    - "PreArm: Compass not calibrated"
    - "cannot write track.gpx: Read-only file system"
    - "map tile download failed (HTTP 429)"
    - "geofence breached"
    - "ValueError: could not convert string to float: ''"
    - "wheel encoder left: no ticks while driving"
