version: 1
name: recent-log
description: The log's latest lines about something. It ends unknown if the log cannot be read.

devices: {host: host}
inputs:
  match: {type: string}
  # Long, so that a later try at a fault still finds the cause that the first one found.
  since: {type: string, default: 30d}
output: {type: string}

start: read
nodes:
  read:
    call: host.log
    with: {match: "{{ inputs.match }}", since: "{{ inputs.since }}", lines: 3}
    next: found
    on_error: unreadable
  found: {end: done, output: "{{ results.read.text }}"}
  unreadable: {end: unknown, reason: "The log cannot be read: {{ error.message }}", output: ""}
