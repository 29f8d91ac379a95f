# Written for edged in the style of real machine output, and model-labelled.
split: tuning
choices:
  cable_lock:
    means: the connector's lock will not close or open
    examples: ["connector lock failure", "cannot unlock the plug", "lock actuator stuck"]
  contactor:
    means: the main relay is welded or does not close
    examples: ["contactor welded", "relay failed to close", "power switch failure"]
  pilot:
    means: the charger cannot communicate with the vehicle
    examples: ["control pilot error", "EV communication timeout", "diode check failed"]
  backend:
    means: the charger has lost its connection to the management server
    examples: ["OCPP connection closed", "heartbeat not answered", "cannot reach the backend"]
  card_refused:
    means: the driver's card or payment was not accepted
    examples: ["authorization rejected", "unknown RFID tag", "payment declined"]
cases:
  cable_lock:
    - "StatusNotification connectorId=1 errorCode=ConnectorLockFailure status=Faulted"
    - "UnlockConnector.conf: UnlockFailed"
    - "socket latch did not reach its end position after 3 tries"
    - "[ERRO] connector_lock :: feedback still open 600 ms after driving the motor"
    - "cable is trapped in outlet 2, solenoid does not release"
    - "plug retention pin blocked"
  contactor:
    - "errorCode=PowerSwitchFailure info=K1"
    - "STUCK RELAY"
    - "230 V present at the outlet while the output is commanded off"
    - "mirror contact disagrees with coil state"
    - "evse_manager :: MREC17 EVSE contactor fault"
    - "K2 did not pull in within 200 ms"
  pilot:
    - "CP state E: 0 V, short between CP and PE"
    - "SLAC matching failed: TT_EVSE_SLAC_init expired"
    - "errorCode=EVCommunicationError"
    - "V2G session aborted: no CableCheckReq from the car"
    - "PWM negative half-wave missing, -12 V not seen"
    - "ISO 15118 sequence timeout waiting for PowerDeliveryReq"
  backend:
    - "[ERRO] ocpp :: websocket closed with code 1006, reconnecting in 30 s"
    - "BootNotification timed out"
    - "CSMS unreachable, 14 transactions queued offline"
    - "no pong from central system in 60 s"
    - "wss handshake with the operator's platform failed: 502"
    - "charge point is offline since 02:14"
  card_refused:
    - "Authorize.conf idTagInfo.status=Blocked"
    - "token 04A2B9 is not in the local whitelist"
    - "terminal: transaction refused by issuer, code 51"
    - "auth :: Result for token: REJECTED"
    - "badge expired on 2025-01-31"
    - "contract certificate not accepted for Plug and Charge"
  healthy:
    - "StatusNotification connectorId=1 errorCode=NoError status=Available"
    - "CP state B -> C, PWM 53%"
    - "Authorize.conf idTagInfo.status=Accepted"
    - "connector locked"
    - "relay closed, charging at 16 A on 3 phases"
    - "Heartbeat.conf currentTime=2025-03-02T10:00:00Z"
    - "weld check passed"
    - "vehicle unplugged, session 8812 ended with 21.4 kWh"
    - "[INFO] ocpp :: websocket is open again, flushing the queue"
    - "RFID reader firmware 1.6"
  unrelated:
    - "errorCode=HighTemperature info=socket 92 C"
    - "display backlight driver fault"
    - "tilt sensor: the pillar has been hit"
    - "firmware signature invalid, update discarded"
    - "log rotation failed: permission denied"
    - "surge protector cartridge worn out"
