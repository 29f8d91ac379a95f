# Written for edged in the style of real machine output, and model-labelled.
split: tuning
choices:
  modem_frozen:
    means: the modem has crashed or no longer answers commands
    examples: ["AT command timed out", "modem not responding", "baseband crash detected"]
  sim_fault:
    means: the SIM card is absent, locked or rejected
    examples: ["SIM card not detected", "SIM PIN required", "SIM rejected by the network"]
  weak_signal:
    means: there is too little radio signal to find a network
    examples: ["no network found", "signal level -115 dBm", "still searching for a cell"]
  data_session:
    means: the modem is registered but the data connection or APN fails
    examples: ["PDP context activation failed", "unknown APN", "pppd could not get an IP address"]
cases:
  modem_frozen:
    - "ModemManager[612]: <warn> [modem0/ttyUSB3/at] Serial command timed out"
    - "qmicli: error: couldn't create client for the 'dms' service: CID allocation failed in the CTL client: Transaction timed out"
    - "[  912.004411] cdc_mbim 1-1.3:1.12: nonzero urb status received: -71"
    - "gsmd: no answer from module after 5 retries, giving up"
    - "remoteproc remoteproc0: fatal error received from modem subsystem"
    - "TinyGSM: Failed to restart modem, testAT returned false"
    - "uqmi: Request timed out"
    - "E (48211) esp-modem: DCE did not reply to sync, status=TIMEOUT"
  sim_fault:
    - "+CPIN: NOT READY"
    - "<warn> [modem0] couldn't check if unlock required: Couldn't get interface: SIM not present"
    - "netifd: wan (2211): Unable to verify PIN"
    - "UIM card state: 'error: no-atr-received (3)'"
    - "+CME ERROR: incorrect password, 0 PIN attempts remaining, PUK needed"
    - "attach reject cause 3 (illegal MS), subscriber is deactivated"
    - "ofonod[433]: SIM card removed from slot 1"
    - "lte_lc: UICC initialization failed, network registration status 90"
  weak_signal:
    - "+CSQ: 2,99"
    - "modem state: searching; access tech: unknown; signal quality: 3%"
    - "+QENG: \"servingcell\",\"SEARCH\""
    - "wwan0: RSRQ -19.5 dB RSRP -131 dBm SINR -8, link unusable"
    - "+CPSI: NO SERVICE,Online"
    - "Waiting for network... fail (180 s, no operator in range)"
    - "out of coverage since 03:12, last cell lost"
    - "registration state 'not-registered-searching', radio interfaces: none"
  data_session:
    - "couldn't start network: QMI protocol error (14): 'CallFailed', verbose reason: missing-or-unknown-apn"
    - "pppd[1502]: IPCP: timeout sending Config-Requests"
    - "+CGACT: 1,0 after AT+CGACT=1,1 returned ERROR"
    - "udhcpc: no lease on wwan0, failing"
    - "bearer 2 connection attempt failed: service option not subscribed"
    - "pppd[977]: PAP authentication failed"
    - "PDN connectivity reject, ESM cause 27"
    - "registered on LTE but the default bearer was deactivated and has no address"
  healthy:
    - "+CSQ: 24,0"
    - "+CPIN: READY"
    - "<info> [modem0] state changed (connecting -> connected)"
    - "pppd[1502]: local  IP address 10.64.12.7"
    - "modem answered again after restart, firmware EG25GGBR07A08M2G"
    - "SIM unlocked, ICCID 8944500912345678901"
    - "signal restored: RSRP -84 dBm on band 20"
    - "PDP context 1 activated with APN internet"
    - "+CMTI: \"SM\",4"
    - "ModemManager[612]: <info> ModemManager (version 1.20.4) starting in system bus..."
  unrelated:
    - "systemd[1]: apt-daily.service: Failed with result 'exit-code'."
    - "KeyError: 'temperature'"
    - "nginx: [emerg] bind() to 0.0.0.0:80 failed (98: Address already in use)"
    - "alsa-lib: pcm.c:8570:(snd_pcm_recover) underrun occurred"
    - "mmc0: Timeout waiting for hardware interrupt."
    - "sudo: pam_unix(sudo:auth): authentication failure; user=pi"
    - "psql: could not connect to server: Connection refused"
