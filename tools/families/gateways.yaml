# Written for edged in the style of real machine output, and model-labelled.
split: held-out
choices:
  broker_refuses:
    means: the MQTT broker refuses or drops the connection
    examples: ["MQTT connection refused", "broker rejected the credentials", "disconnected from the broker"]
  certificate:
    means: a TLS certificate is expired or not trusted
    examples: ["certificate has expired", "unknown certificate authority", "TLS verification failed"]
  wifi_lost:
    means: the Wi-Fi link has dropped or cannot associate
    examples: ["wlan0 disconnected", "access point not found", "WPA handshake failed"]
  clock_wrong:
    means: the system clock is wrong or cannot be synchronised
    examples: ["NTP sync failed", "the date is 1970", "RTC lost power"]
  radio_dead:
    means: the LoRa or Zigbee radio cannot be started or has hung
    examples: ["failed to start the LoRa concentrator", "Zigbee coordinator not responding", "radio chip init failed"]
cases:
  broker_refuses:
    - "CONNACK rc=5: not authorised"
    - "paho: on_disconnect rc=7, the connection was lost"
    - "mosquitto_pub: Error: Connection refused"
    - "Client gw-12 has exceeded timeout, disconnecting (no PINGRESP)"
    - "AWS_ERROR_MQTT_UNEXPECTED_HANGUP"
    - "bridge to tcp://hub:1883 closed: session taken over by a duplicate client id"
    - "Attempting MQTT connection...failed, rc=-2 try again in 5 seconds"
  certificate:
    - "ssl.SSLCertVerificationError: unable to get local issuer certificate (_ssl.c:1006)"
    - "x509: certificate signed by unknown authority"
    - "mbedtls_ssl_handshake returned -0x2700, X509 verify failed"
    - "VERIFY ERROR: depth=0, error=CRL has expired"
    - "curl: (60) SSL: no alternative certificate subject name matches target host name"
    - "PKIX path building failed: unable to find valid certification path"
    - "sslv3 alert bad certificate: device cert was revoked"
  wifi_lost:
    - "wpa_supplicant[480]: wlan0: CTRL-EVENT-ASSOC-REJECT status_code=16"
    - "wlan0: authentication with 9c:53:22:aa:01:7e timed out"
    - "iwlwifi: No beacon heard and the time event is over already"
    - "NetworkManager: device (wlan0): state change: config -> failed (reason 'ssid-not-found')"
    - "4-Way Handshake failed - pre-shared key may be incorrect"
    - "brcmfmac: brcmf_cfg80211_scan: scan error (-110)"
    - "wifi:state: run -> init, reason 200 BEACON_TIMEOUT"
  clock_wrong:
    - "systemd-timesyncd: Timed out waiting for reply from 192.0.2.1:123"
    - "chronyd: System clock wrong by 31536022.4 seconds"
    - "rtc-ds1307 1-0068: oscillator stopped, SET TIME!"
    - "hwclock: ioctl(RTC_RD_TIME) failed: Invalid argument"
    - "System clock synchronized: no"
    - "RequestTimeTooSkewed: the difference between the request time and the current time is too large"
    - "ptp4l: master offset 918273645 ns, servo unlocked"
  radio_dead:
    - "ERROR: [main] failed to start the concentrator"
    - "lgw_connect: SX1302 chip version is 0x00, expected 0x10"
    - "zigbee-herdsman: Error: SRSP - SYS - ping after 6000ms"
    - "bellows: NCP entered failed state, EZSP watchdog timeout"
    - "RFM95 not found, check wiring"
    - "sx1262: BUSY pin stuck high after reset"
    - "basicstation: [RAL:CRIT] Slave radio process died during lgw_start"
  healthy:
    - "Connected to the broker with result code 0"
    - "published 14 messages on site/3/telemetry"
    - "certificate renewed, valid until 2027-11-02"
    - "TLS 1.3 handshake complete, peer verified"
    - "wlan0: CTRL-EVENT-CONNECTED - Connection to 9c:53:22:aa:01:7e completed"
    - "wlan0: signal -51 dBm, 72.2 MBit/s"
    - "systemd-timesyncd: Initial clock synchronization to Tue 2026-03-03 09:12:01 UTC."
    - "chronyd: Selected source 192.0.2.1"
    - "INFO: [main] concentrator started, packet can now be received"
    - "Zigbee2MQTT: device 0x00158d0001 joined"
  unrelated:
    - "EXT4-fs warning: mounting unchecked fs, running e2fsck is recommended"
    - "IndexError: list index out of range"
    - "under-voltage detected on the 5 V input"
    - "npm ERR! code ELIFECYCLE"
    - "modbus: illegal data address from unit 4"
    - "su: user backup does not exist"
    - "grafana: dashboard provisioning failed, invalid JSON"
    - "fan0 speed below minimum"
