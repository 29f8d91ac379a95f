# Written for edged, and model-labelled.
version: 1
site:
  devices:
    gnss: {adapter: uart, port: /dev/ttyAMA0, profile: nmea}
  workflows: {gnss: {}}

simulated:
  gnss:
    state: {plugged: true, hung: false, babble: "", quality: 1, signal: 42, lists: true, antenna: "", stopped: ""}
    present: plugged
    rules: {on: .}
    stream: |-
      {% if babble %}{{ babble }}{% elif not hung -%}
      $GNGGA,{{ stopped or utc }},,,,,{{ quality }},{{ 4 if quality else 0 }},1.2,,M,,M,,*
      {% if lists %}$GPGSV,1,1,02,05,40,083,{{ signal }},12,61,237,*{% endif %}
      {% if antenna %}$GPTXT,01,01,02,ANTSTATUS={{ antenna }}*{% endif %}
      {% endif %}

well: plugged and not hung and quality == 1 and not stopped
never: 'gnss: '

cases:
  it_has_a_fix:
    expect: {outcome: healthy, writes: []}
  a_module_on_its_own_antenna:
    about: It reports the socket for an external one as open.
    state: {antenna: OPEN}
    expect: {outcome: healthy, writes: []}
  a_tunnel:
    state: {quality: 6, signal: ""}
    later: {after: 3m, set: {quality: 1, signal: 42}}
    expect: {outcome: healthy, writes: [], within: 4m}
  a_cold_start:
    about: It hears nothing at first, and then needs the whole almanac.
    state: {quality: 0, signal: ""}
    later: [{after: 1m, set: {signal: 35}}, {after: 14m, set: {quality: 1}}]
    expect: {outcome: healthy, writes: [], reason: by itself}
  a_cold_start_after_a_power_cycle:
    state: {hung: true, quality: 0}
    later: [{after: 4m, set: {hung: false}}, {after: 18m, set: {quality: 1}}]
    expect: {outcome: healthy, writes: []}
  antenna_unpowered:
    state: {quality: 0, signal: ""}
    expect: {outcome: escalated, writes: [], reason: antenna has no power}
  antenna_open:
    state: {quality: 0, signal: "", antenna: OPEN}
    expect: {outcome: escalated, writes: [], reason: antenna is unplugged}
  antenna_shorted:
    state: {quality: 0, signal: "", antenna: SHORT}
    expect: {outcome: escalated, writes: [], reason: short circuit}
  in_a_garage:
    state: {quality: 0, signal: "", antenna: OK}
    expect: {outcome: escalated, writes: [], reason: no fault in its antenna}
  indoors_on_its_own_antenna:
    state: {quality: 0, signal: 18, antenna: OPEN}
    expect: {outcome: escalated, writes: [], reason: only 18 dB-Hz}
  a_strip_of_sky:
    state: {quality: 0}
    expect: {outcome: escalated, writes: [], reason: hears 1 satellite}
  it_lists_no_satellites:
    state: {quality: 0, lists: false}
    expect: {outcome: escalated, writes: [], reason: GSV}
  it_repeats_an_old_fix:
    state: {stopped: "101500.00"}
    expect: {outcome: escalated, writes: [], reason: stands still}
  left_in_demo_mode:
    state: {quality: 8}
    expect: {outcome: escalated, writes: [], reason: simulated position}
  hung:
    state: {hung: true}
    expect: {outcome: escalated, writes: [], reason: has hung, within: 7m}
  it_hangs_while_it_acquires:
    state: {quality: 0}
    later: {after: 5m, set: {hung: true}}
    expect: {outcome: escalated, writes: [], reason: has hung}
  unplugged:
    state: {plugged: false}
    expect: {outcome: escalated, writes: [], reason: port is missing}
  wrong_baud_rate:
    state: {babble: "x~~f`x"}
    expect: {outcome: unknown, writes: [], reason: baud}
