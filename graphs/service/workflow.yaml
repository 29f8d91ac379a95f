version: 1
name: service
description: Restart a failed systemd service, if its log gives reason to think that this will help.

devices: {host: host}
inputs:
  unit: {type: string}
  logs_as: {type: string, default: "", description: "A pattern for its log lines, if not its name"}
  start_time: {type: string, default: 2m, description: The longest that it takes to start}
  must_last: {type: string, default: 30s, description: How long it must then stay up}

health: {call: host.unit, with: {unit: "{{ inputs.unit }}"}, ok: result.state == 'active'}
watch: {every: 30s, fail: 2, grace: 1m, again: 30m}
budget: {steps: 30, tool_calls: 150, model_calls: 1, time: 20m}

start: state
nodes:
  state:
    call: host.unit
    with: {unit: "{{ inputs.unit }}"}
    next:
      - {when: result.state == 'failed', to: read_log}
      - {when: result.state == 'inactive', to: stopped}
      - {to: starting}
  starting: {verify: "{{ inputs.start_time }}", next: working, else: never_starts}

  read_log:
    graph: recent-log
    with: {match: "{{ inputs.logs_as or '^' ~ inputs.unit.split('.')[0] }}"}
    next:
      - {when: result.outcome != 'done', to: blind}
      - {when: result.output, to: diagnose}
      - {to: restart}
  diagnose:
    decide:
      evidence: "{{ results.read_log.output }}"
      choices:
        crashed:
          means: the program crashed, hung or lost a connection, and may work if started again
          match: ['Segmentation fault|core dumped|Connection (reset|refused)|Watchdog timeout']
          examples: [aborted with signal 11, lost connection to the server, worker thread died]
          next: restart
        misconfigured:
          means: its configuration, credentials or installation are wrong
          match: ['(?i)syntax error|permission denied|No module named']
          examples: [invalid option in the config file, missing library, the API key was refused]
          next: needs_person
        no_room:
          means: the disk is full or damaged
          match: ['No space left|Read-only file system']
          examples: [disk quota exceeded, database file is corrupt, I/O error on the card]
          next: needs_person
      unsure: undiagnosed

  restart:
    call: host.restart_unit
    with: {unit: "{{ inputs.unit }}"}
    why: "{{ results.read_log.output or 'It has failed.' }}"
    next: started
    on_doubt: started
  started: {verify: "{{ inputs.start_time }}", next: lasting, else: fails_again}
  lasting: {wait: "{{ inputs.must_last }}", next: lasted}
  lasted: {verify: 0s, next: back, else: fails_again}

  working: {end: healthy, reason: "{{ inputs.unit }} is active."}
  back: {end: repaired, reason: "{{ inputs.unit }} was restarted, and has stayed up."}
  fails_again: {end: escalated, reason: "{{ inputs.unit }} failed again after a restart."}
  never_starts: {end: escalated, reason: "{{ inputs.unit }} is still not up after {{ inputs.start_time }}."}
  stopped: {end: escalated, reason: "{{ inputs.unit }} is stopped, and someone may have meant that."}
  needs_person: {end: escalated, reason: "A restart will not fix this: {{ results.read_log.output }}"}
  undiagnosed: {end: unknown, reason: "No known fault fits: {{ results.read_log.output }}"}
  blind: {end: unknown, reason: "{{ results.read_log.reason }}"}
