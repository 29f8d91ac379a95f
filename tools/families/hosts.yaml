# Written for edged in the style of real machine output, and model-labelled.
split: tuning
choices:
  storage_full:
    means: a disk has no free space
    examples: ["disk full", "cannot write: out of space", "/var is 100% used"]
  card_failing:
    means: the SD card or file system is damaged
    examples: ["I/O error on mmcblk0", "file system remounted read-only", "bad superblock"]
  memory_exhausted:
    means: the system has run out of RAM
    examples: ["out of memory", "OOM killer ended a process", "allocation failed"]
  too_hot:
    means: the processor is overheating
    examples: ["CPU at 92 C", "thermal throttling active", "temperature limit exceeded"]
  no_network:
    means: the network link is down or names do not resolve
    examples: ["network is unreachable", "eth0 link down", "DNS lookup failed"]
cases:
  storage_full:
    - "OSError: [Errno 28] No space left on device: '/var/lib/app/cache.tmp'"
    - "sqlite3.OperationalError: database or disk is full"
    - "/dev/root  29G  29G  0  100% /"
    - "influxd: engine: error writing WAL entry: disk quota exceeded"
    - "rsyslogd: file '/var/log/syslog' write error - ENOSPC"
    - "recorder stopped: only 12 MB left on the data partition"
    - "mender: not enough room on /data to store the artifact"
  card_failing:
    - "blk_update_request: I/O error, dev mmcblk0, sector 1843200 op 0x1:(WRITE)"
    - "EXT4-fs (mmcblk0p2): Remounting filesystem read-only"
    - "mmc0: card never left busy state"
    - "fsck: UNEXPECTED INCONSISTENCY; RUN fsck MANUALLY."
    - "ls: cannot access 'config': Structure needs cleaning"
    - "SQUASHFS error: Unable to read page, block 2b41c7"
    - "JBD2: Invalid checksum recovering block 5 in log"
  memory_exhausted:
    - "python3 invoked oom-killer: gfp_mask=0x140cca, order=0, oom_score_adj=0"
    - "terminate called after throwing an instance of 'std::bad_alloc'"
    - "bash: fork: Cannot allocate memory"
    - "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory"
    - "earlyoom: mem avail: 11 of 920 MiB (1.2%), swap free: 0, sending SIGTERM"
    - "MemoryError"
    - "container exited with 137, OOMKilled: true"
  too_hot:
    - "thermal thermal_zone0: critical temperature reached, shutting down"
    - "CPU2: Core temperature above threshold, cpu clock throttled (total events = 4410)"
    - "vcgencmd: temp=85.7'C, soft limit active"
    - "imx_thermal: passive trip point crossed, reducing frequency"
    - "tegra: GPU-therm 99.5C, hot surface alert"
    - "heatsink sensor 88 degC and rising with fan at 100%"
    - "SoC overtemp, entering emergency cooldown"
  no_network:
    - "socket.gaierror: [Errno -3] Temporary failure in name resolution"
    - "bcmgenet fd580000.ethernet eth0: Link is Down"
    - "ping: sendmsg: No route to host"
    - "dhcpcd[402]: eth0: carrier lost"
    - "dial tcp: lookup broker.example.net on 127.0.0.53:53: server misbehaving"
    - "default gateway 192.168.1.1: 100% packet loss"
    - "NetworkManager: state is now DISCONNECTED"
  healthy:
    - "/dev/root  29G  6.1G  22G  23% /"
    - "journald: Vacuuming done, freed 412.0M of archived journals"
    - "mmc0: new ultra high speed DDR50 SDHC card at address aaaa"
    - "EXT4-fs (mmcblk0p2): mounted filesystem with ordered data mode"
    - "Memory: 3833212K/4050944K available"
    - "temp=46.2'C"
    - "temperature back to normal, throttling ended"
    - "eth0: Link is Up - 1Gbps/Full - flow control rx/tx"
    - "dhcpcd[402]: eth0: leased 192.168.1.40 for 86400 seconds"
    - "fsck: rootfs: clean, 61234/1895552 files"
    - "Started Daily man-db regeneration."
  unrelated:
    - "json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)"
    - "pulseaudio: Failed to load module \"module-bluez5-device\""
    - "git: fatal: not a git repository"
    - "HTTP 401 Unauthorized: token expired"
    - "Xorg: (EE) no screens found"
    - "systemd[1]: app.service: Unknown key name 'Restrat' in section 'Service', ignoring."
    - "AssertionError: expected 3 rows, got 2"
