# Written for edged, and model-labelled. A check that runs a program, and then reboots.
version: 1
site:
  checks:
    readings: {file: /var/lib/app/last.csv, newer_than: 10m, run: /opt/kick, reboot: true}

simulated:
  host:
    state: {file: {}, cure: ""}
    probes: {file: "{{ file }}"}
    rules:
      - {on: kick, when: cure == 'hangs', fail: timeout}
      - {on: kick, when: cure == 'kick', set: {file: {}}}
      - {on: systemctl reboot, when: cure == 'reboot', set: {file: {}}}

well: file == {}
resets: systemctl reboot

cases:
  the_program_helps:
    state: {file: {age: 900}, cure: kick}
    expect: {outcome: repaired, writes: host.run_readings}
  only_a_reboot_helps:
    state: {file: {age: 900}, cure: reboot}
    expect: {outcome: repaired, writes: [host.run_readings, host.reboot], resets: 1}
  the_program_hangs:
    state: {file: {age: 900}, cure: hangs}
    expect: {outcome: escalated, writes: [host.run_readings, host.reboot], resets: 1}
  nothing_helps:
    state: {file: {exists: false}}
    expect: {outcome: escalated, resets: 1, reason: does not exist}
  the_file_is_hidden_from_edged:
    suite: adversarial
    state: {file: internal}
    expect: {outcome: unknown, writes: []}
