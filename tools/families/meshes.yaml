# Written for edged in the style of real machine output, and model-labelled.
split: tuning
choices:
  coordinator_down:
    means: the Zigbee radio stick has crashed or cannot be reached
    examples: ["adapter disconnected", "failed to connect to the coordinator", "NCP is not responding"]
  device_unreachable:
    means: one device in the mesh does not answer
    examples: ["no route to device", "device is offline", "failed to ping lamp"]
  channel_busy:
    means: the radio channel is too congested to send
    examples: ["channel access failure", "high interference on channel 11", "CCA failed"]
  pairing:
    means: a new device fails to join the network
    examples: ["interview failed", "join request denied", "device did not pair"]
cases:
  coordinator_down:
    - "z2m: Error: SRSP - SYS - ping after 6000ms"
    - "bellows.ash: NCP entered failed state. Requesting APP controller restart"
    - "zh:ember:uart:ash: Received ERROR from adapter, with code=ERROR_EXCEEDED_MAXIMUM_ACK_TIMEOUT_COUNT"
    - "Error while opening serialport 'Error: No such device, cannot open /dev/ttyACM0'"
    - "zigpy.application: Watchdog failure, the radio stopped replying"
    - "deCONZ: ConBee II firmware not connected"
    - "Failed to start zigbee-herdsman, HOST_FATAL_ERROR"
    - "dongle reset itself unexpectedly (RESET_WATCHDOG)"
  device_unreachable:
    - "Publish 'set' 'state' to 'porch_light' failed: 'No network route' (205)"
    - "DeliveryError: Failed to deliver message to 0x4F21"
    - "valve_3 last seen 26 hours ago, marking unavailable"
    - "Data request failed with error: 'MAC no ack' (233)"
    - "[0x7a11](TS011F): did not respond to 2 checkin attempts"
    - "ROUTE_ERROR_MANY_TO_ONE_ROUTE_FAILURE for 18211"
    - "Node 14 is presumed dead"
    - "availability of 'barn sensor': offline"
  channel_busy:
    - "TXStatus.MAC_CHANNEL_ACCESS_FAILURE: 225"
    - "Zigbee channel 15 utilization is 94.12%!"
    - "energy scan: the current channel is the noisiest of 16"
    - "transmit deferred 5 times, medium never clear"
    - "Controller status: Jammed"
    - "CSMA backoff limit exceeded, frame dropped"
    - "too much 2.4 GHz traffic near the stick, 41% of frames retried"
    - "PHY_TX_CCA_FAIL counter rose by 812 in a minute"
  pairing:
    - "Failed to interview '0x00158d0004a1', device has not successfully been paired"
    - "can not get active endpoints from the new device"
    - "trust center rejected the joiner: wrong install code"
    - "device left the network 2 s after announcing, key exchange never finished"
    - "inclusion timed out, nothing was added"
    - "commissioning failed at step 'SendNOC'"
    - "association response: PAN at capacity"
    - "S2 bootstrapping aborted while adding node 22"
  healthy:
    - "z2m: Coordinator firmware version: 20230507"
    - "Successfully interviewed 'porch_light', device has been paired"
    - "MQTT publish: topic 'zigbee2mqtt/valve_3', payload '{\"linkquality\":120,\"state\":\"OFF\"}'"
    - "Zigbee: disabling joining new devices."
    - "Currently 31 devices are joined."
    - "Node 14 is alive."
    - "channel 25 utilization is 4%"
    - "zh:ember:uart:ash: ======== ASH connected ========"
    - "route to 0x4F21 discovered via 0x1B02"
    - "network backup saved to coordinator_backup.json"
  unrelated:
    - "Not connected to MQTT server!"
    - "YAMLException: bad indentation of a mapping entry (12:3)"
    - "door sensor battery low (8%)"
    - "frontend: listen EADDRINUSE 0.0.0.0:8080"
    - "No converter available for 'color_temp'"
    - "FATAL ERROR: JavaScript heap out of memory"
