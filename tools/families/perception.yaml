# Written for edged in the style of real machine output, and model-labelled.
split: held-out
choices:
  no_fix:
    means: the GNSS receiver cannot see enough satellites for a position
    examples: ["no GPS fix", "0 satellites in view", "GNSS antenna disconnected"]
  no_corrections:
    means: RTK correction data is not arriving
    examples: ["NTRIP connection lost", "no RTCM messages", "base station link is down"]
  camera_dead:
    means: the camera delivers no frames
    examples: ["camera timeout", "failed to grab a frame", "video device not found"]
  lidar_fault:
    means: the lidar is dirty, has stopped spinning or sends no scans
    examples: ["lidar motor stopped", "lidar window is dirty", "no scan data received"]
cases:
  no_fix:
    - "$GNGGA,101530.00,,,,,0,00,99.99,,,,,,*7A"
    - "gpsd: TPV mode=1, 2 sats used, position unavailable"
    - "ublox: antenna supervisor status OPEN"
    - "PreArm: GPS 1: Bad fix"
    - "$GPTXT,01,01,01,ANTENNA SHORT*63"
    - "jamming indicator critical, all satellite signals below 15 dBHz"
    - "NavSatFix status: STATUS_NO_FIX for 300 s"
    - "HDOP 25.5, sky view obstructed, navigation solution lost"
  no_corrections:
    - "[ntrip_client]: Unable to connect socket to caster at port 2101"
    - "age of differential 94 s, dropped from RTK fixed to single"
    - "str2str: [CW---] 0 B 0 bps (1) recv error (104)"
    - "mountpoint not found, received SOURCETABLE 200 OK instead"
    - "RTCM data not received for 4 seconds, reconnecting"
    - "rover radio hears nothing from the base"
    - "SPARTN correction stream expired"
    - "carrSoln=0 diffSoln=0, last 1077 message 3 min ago"
  camera_dead:
    - "VIDIOC_DQBUF: No such device"
    - "RuntimeError: Frame didn't arrive within 5000"
    - "libcamera: ERROR: *** no cameras available ***"
    - "[ WARN:0] cap_v4l.cpp tryIoctl VIDEOIO(V4L2:/dev/video0): select() timeout."
    - "imx219 10-0010: failed to read chip id 219"
    - "rtsp stream ended: 0 fps for 30 s"
    - "nvarguscamerasrc: CaptureSession timed out waiting for the image sensor"
    - "uvcvideo: Failed to resubmit video URB (-19)"
  lidar_fault:
    - "[rplidar_node]: Error, operation time out. RESULT_OPERATION_TIMEOUT!"
    - "Velodyne poll() timeout"
    - "sick_scan: contamination error, clean the optics cover"
    - "ouster: alert 0x0100002c, rotor speed out of range"
    - "laser scanner returns 0 points per revolution"
    - "urg_node: Could not grab single echo scan."
    - "LDS rpm 0, expected 300"
    - "livox: point cloud empty, optical window blocked"
  healthy:
    - "$GNGGA,101530.00,5130.1234,N,00007.5678,W,4,18,0.6,41.2,M,47.0,M,1.0,0000*5C"
    - "GPS 1: 3D fix, 14 satellites"
    - "[ntrip_client]: Connected to caster, streaming RTCM"
    - "RTK fixed, correction age 1.0 s"
    - "camera started: 1280x720 at 30 fps"
    - "uvcvideo: Found UVC 1.00 device HD Webcam"
    - "RPLidar health status : OK."
    - "lidar spinning at 600 rpm, 28800 points per scan"
    - "video stream recovered after 2 s"
    - "antenna supervisor status OK"
  unrelated:
    - "CUDA error: out of memory"
    - "rosdep: Cannot locate rosdep definition for [pcl_ros]"
    - "left wheel motor overcurrent"
    - "map upload failed: 413 Request Entity Too Large"
    - "yaml.scanner.ScannerError: mapping values are not allowed here"
    - "systemd-logind: Power key pressed."
    - "speaker: audio device busy"
