# Written for edged in the style of real machine output, and model-labelled.
split: tuning
choices:
  can_error:
    means: the CAN bus has errors or frames cannot be sent
    examples: ["CAN interface went bus-off", "no ACK for transmitted CAN frame", "CAN tx queue is full"]
  i2c_silent:
    means: a chip on the I2C bus does not acknowledge or the bus is hung
    examples: ["no ACK from address 0x48", "I2C read error", "i2c clock line stuck low"]
  modbus_garbled:
    means: Modbus or RS-485 replies are corrupt or missing
    examples: ["Modbus CRC mismatch", "no response from slave 3", "incomplete RTU frame"]
  usb_dropped:
    means: a USB device has disconnected or cannot enumerate
    examples: ["USB device disconnected", "unable to enumerate USB device", "/dev/ttyACM0 disappeared"]
cases:
  can_error:
    - "[ 2210.118] flexcan 2090000.can can0: Controller changed from Error Warning State (1) into Error Passive State (2)."
    - "cansend: write: No buffer space available"
    - "can1  20000040  [8] 00 00 00 00 00 00 00 00  ERRORFRAME bus-off"
    - "twai_transmit failed: ESP_ERR_INVALID_STATE, TEC=256"
    - "mcp251xfd spi0.0 can0: bit stuffing error, rx error counter 136"
    - "can.exceptions.CanOperationError: Failed to transmit: Network is down [Error Code 100]"
    - "PCAN_ERROR_BUSHEAVY: an error counter reached the 'heavy' limit"
    - "m_can_platform 5000000.can: protocol error in arbitration phase, form error"
  i2c_silent:
    - "IOError: [Errno 121] Remote I/O error in smbus.read_byte_data(0x40, 0x02)"
    - "ValueError: No I2C device at address: 0x77"
    - "i2c i2c-1: sendbytes: NAK bailout."
    - "omap_i2c 4819c000.i2c: timeout waiting for bus ready"
    - "[E][Wire.cpp:513] requestFrom(): i2cRead returned Error 263"
    - "ads1015 1-0048: probe failed with error -6, chip not responding"
    - "imx-lpi2c 5a800000.i2c: arbitration lost, trying bus recovery"
    - "i2cdetect shows no devices, SDA measures 0 V"
  modbus_garbled:
    - "ModbusIOException: Modbus Error: [Input/Output] No response received after 3 retries"
    - "minimalmodbus.InvalidResponseError: Checksum error in rtu mode: b'\\x8a\\x11' instead of b'\\xc4\\x0b'"
    - "libmodbus: ERROR CRC received 0x3F1A != CRC calculated 0x9B20"
    - "mbpoll: Read output (holding) register failed: Connection timed out"
    - "rs485: got 3 bytes, expected 9 from unit 12"
    - "[W][modbus:087]: Got Modbus frame from unknown address 0xFF!"
    - "meter poll: framing error on RS485 line, reply discarded"
    - "serial master: response function code 0x7f does not match request 0x03"
  usb_dropped:
    - "usb 1-1.4: USB disconnect, device number 9"
    - "usb 3-2: device descriptor read/64, error -71"
    - "ftdi_sio ttyUSB0: FTDI USB Serial Device converter now disconnected from ttyUSB0"
    - "SerialException: device reports readiness to read but returned no data (device disconnected or multiple access on port?)"
    - "usb usb1-port2: disabled by hub (EMI?), re-enabling..."
    - "xhci_hcd 0000:01:00.0: HC died; cleaning up"
    - "libusb: error [submit_bulk_transfer] LIBUSB_ERROR_NO_DEVICE"
    - "usb 1-1: device not accepting address 14, error -110"
  healthy:
    - "IPv6: ADDRCONF(NETDEV_CHANGE): can0: link becomes ready"
    - "can0: state ERROR-ACTIVE restart-ms 100 bitrate 500000"
    - "i2c_dev: i2c /dev entries driver"
    - "sht31 found at 0x44, serial 0x0a1b2c3d"
    - "Modbus slave 3 is responding again"
    - "read 10 holding registers from unit 1 in 31 ms, CRC ok"
    - "usb 1-1.4: cp210x converter now attached to ttyUSB0"
    - "usbcore: registered new interface driver cdc_acm"
    - "CAN bus recovered, 0 errors in the last minute"
    - "hub 1-1:1.0: 4 ports detected"
  unrelated:
    - "Out of memory: Killed process 2214 (node)"
    - "curl: (6) Could not resolve host: api.example.org"
    - "wlan0: deauthenticating from 5c:a6:e6:10:22:31 by local choice (Reason: 3)"
    - "TypeError: unsupported operand type(s) for +: 'int' and 'NoneType'"
    - "cron[388]: (CRON) error (grandchild #1902 failed with exit status 1)"
    - "chronyd[501]: Can't synchronise: no selectable sources"
    - "spi-nor spi1.0: unrecognized JEDEC id bytes: ff ff ff"
