# Written for edged in the style of real machine output, and model-labelled.
split: tuning
choices:
  brownout:
    means: the input voltage has dropped too low
    examples: ["supply undervoltage", "5 V rail sagged to 4.4 V", "brown-out reset"]
  battery_flat:
    means: the battery is nearly empty
    examples: ["battery low", "state of charge 4%", "shutting down, battery exhausted"]
  not_charging:
    means: the charger or solar panel is not charging the battery
    examples: ["charger fault", "no current from the solar panel", "charging stopped unexpectedly"]
  overload:
    means: a load draws too much current or is short-circuited
    examples: ["overcurrent on output 2", "short circuit detected", "fuse blown"]
cases:
  brownout:
    - "hwmon hwmon1: Undervoltage detected!"
    - "Brownout detector was triggered"
    - "pmic: VSYS below threshold, UVLO asserted"
    - "vin=10.2V, below the 11.0V minimum for 3 samples"
    - "soctherm: OC ALARM, system throttled due to low input voltage"
    - "WARNING: mains dip to 171 V on phase L2"
    - "reset cause: BOR"
    - "24V bus reads 17.8 V while the heater is on"
  battery_flat:
    - "upsmon[701]: UPS ups@localhost battery is critical"
    - "BMS: cell 3 at 2.81 V, discharge cut-off imminent"
    - "axp20x-battery: capacity 2%, status Discharging"
    - "[WARN] [battery_monitor]: remaining runtime 90 s, return to dock"
    - "apcupsd: Remaining battery charge below limit. Doing shutdown."
    - "LVD: load disconnected, bank depleted"
    - "Failsafe: pack almost drained, landing"
    - "upowerd: percentage 1, warning-level: action"
  not_charging:
    - "bq25890-charger 0-006a: charge safety timer expired"
    - "MPPT: PV voltage 0.0 V at 12:30, yield today 0 Wh"
    - "docked for 20 min but charge current is 0.00 A"
    - "ERR 17: charger temperature too high, output disabled"
    - "power_supply usb: online=1 but status=Not charging, health=Unspecified failure"
    - "solar controller: array open circuit or reversed"
    - "alternator input present, DC-DC charger did not start"
    - "BMS has opened the charge MOSFET: charging inhibited"
  overload:
    - "usb usb1-port1: over-current condition"
    - "efuse ch3 tripped at 6.2 A (limit 5 A)"
    - "INV: overload L1, 3400 W on a 3000 W unit"
    - "high-side switch OUT4 reports short to ground"
    - "PoE port 5 power denied: Imax exceeded"
    - "breaker CB2 open, trip cause: instantaneous"
    - "ina226 alert: shunt current above limit, 14.9 A"
    - "PSU in hiccup mode, OCP active on the 12 V output"
  healthy:
    - "hwmon hwmon1: Voltage normalised"
    - "vin=12.6V iin=0.41A"
    - "battery 96%, estimated runtime 11 h"
    - "charger state: bulk -> absorption"
    - "MPPT: PV 38.2 V, 212 W, charging at 15.1 A"
    - "upsmon[701]: UPS ups@localhost on line power"
    - "overcurrent cleared, output 2 enabled again"
    - "self test passed: all rails within tolerance"
    - "charge complete, switching to float"
    - "regulator-fixed vcc3v3: 3300 mV, enabled"
  unrelated:
    - "EXT4-fs error (device mmcblk0p2): ext4_lookup: deleted inode referenced"
    - "mosquitto[410]: Socket error on client sensor-7, disconnecting."
    - "PermissionError: [Errno 13] Permission denied: '/dev/gpiomem'"
    - "dockerd: failed to pull image: manifest unknown"
    - "sshd[9921]: Failed password for root from 203.0.113.9"
    - "camera: frame dropped, buffer queue empty"
    - "logrotate: error: skipping /var/log/app.log because parent directory has insecure permissions"
