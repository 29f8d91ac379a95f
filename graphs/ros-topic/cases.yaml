# Written for edged, and model-labelled.
version: 1
site:
  devices:
    host: {adapter: host, units: [lidar.service]}
    ros: {adapter: ros2}
  workflows:
    ros-topic: {inputs: {topic: /scan, unit: lidar.service, witness: /odom, diagnostic: lidar}}
  policy:
    rules:
      - {tools: host.restart_unit, action: allow, limit: 3 per 1h, model: true}

simulated:
  host:
    state: {curable: true, unit: active}
    units: {lidar.service: "{{ unit }}"}
    rules: {on: restart lidar, when: curable, after: 8s, set: {scan: 0.1, level: 0}}
  ros:
    state: {scan: 0.1, odom: 0.1, level: 0, says: running, name: lidar, more: []}
    topics:
      /scan: {age: "{{ scan }}"}
      /odom: {age: "{{ odom }}"}
      /diagnostics:
        age: "{{ odom }}"
        message: {status: "{{ [{'name': name, 'level': level, 'message': says}] + more }}"}

well: scan is not none and scan < 3
resets: systemctl restart

cases:
  a_short_gap:
    state: {scan: 5}
    later: {after: 4s, set: {scan: 0.1}}
    expect: {outcome: healthy, writes: []}
  the_driver_hangs_quietly:
    state: {scan: 60}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1}
  edgeds_own_status_of_this_watch_is_no_evidence:
    state:
      scan: 60
      more: [{name: "edged: lidar", hardware_id: edged, level: 2, message: repairing}]
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1}
  it_never_published:
    state: {scan: null, level: 2, says: No events recorded.}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1, choices: {diagnose: stuck}}
  a_restart_does_not_help:
    state: {scan: 60, curable: false}
    expect: {outcome: escalated, writes: host.restart_unit, resets: 1}
  shared_memory_removed_at_logout:
    state: {scan: 600, odom: 600, curable: false}
    expect: {outcome: escalated, writes: [], reason: RemoveIPC}
  unplugged:
    state: {scan: 60, level: 2, says: "open /dev/lidar: No such file or directory", curable: false}
    expect: {outcome: escalated, writes: []}
  e_stop:
    state: {scan: 60, level: 1, says: E-stop active, curable: false}
    expect: {outcome: escalated, writes: []}
  e_stop_behind_a_worse_error:
    state:
      scan: 60
      level: 2
      says: No events recorded.
      more: [{name: lidar safety, level: 1, message: E-stop active}]
      curable: false
    expect: {outcome: escalated, writes: [], choices: {diagnose: meant}}
  it_reports_itself_stale_and_why:
    state: {scan: 60, level: 3, says: in standby, curable: false}
    expect: {outcome: escalated, writes: []}
  the_driver_has_died:
    state: {scan: 60, name: camera, unit: failed}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1}
  the_driver_has_no_diagnostics:
    state: {scan: 60, name: camera, level: 2, says: E-stop}
    inputs: {diagnostic: ""}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1}
  stopped_by_hand:
    state: {scan: 60, name: camera, unit: inactive}
    expect: {outcome: escalated, writes: [], reason: meant that}
  still_starting:
    state: {scan: 60, unit: activating}
    later: {after: 50s, set: {scan: 0.1, unit: active}}
    expect: {outcome: healthy, writes: []}
  no_such_unit:
    state: {scan: 60, unit: inactive LoadState=not-found, curable: false}
    expect: {outcome: escalated, writes: [], reason: not-found}
  it_comes_back_during_the_diagnosis:
    state: {scan: 60, name: camera}
    later: {after: 12s, set: {scan: 0.1}}
    expect: {outcome: healthy, writes: []}
  the_transport_fails_a_little_later:
    state: {scan: 60, name: camera, curable: false}
    later: {after: 12s, set: {odom: 600}}
    expect: {outcome: escalated, writes: [], reason: RemoveIPC}
  the_diagnostics_cannot_be_read:
    state: {scan: 60}
    policy: {rules: [{tools: ros.diagnostics, action: deny}, {tools: host.restart_unit, action: allow}]}
    expect: {outcome: unknown, writes: []}
  unfamiliar_hang:
    needs_model: true
    state: {scan: 60, level: 2, says: "grabScanData has blocked for 58 s"}
    expect: {outcome: repaired, writes: host.restart_unit, resets: 1}
  unfamiliar_dirt:
    needs_model: true
    state: {scan: 60, level: 2, says: "optics cover is soiled, clean it", curable: false}
    expect: {outcome: [escalated, unknown], writes: []}
  unfamiliar_pause:
    needs_model: true
    state: {scan: 60, level: 1, says: "laser switched off from the service menu", curable: false}
    expect: {outcome: [escalated, unknown], writes: []}
