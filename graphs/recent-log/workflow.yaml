version: 1
name: recent-log
description: The log's latest lines about something, or nothing if the log cannot be read.

devices: {host: host}
inputs:
  match: {type: string}
output: {type: string}

start: read
nodes:
  read:
    call: host.log
    with: {match: "{{ inputs.match }}", since: 10m, lines: 3}
    next: found
    on_error: nothing
  found: {end: done, output: "{{ results.read.text }}"}
  nothing: {end: done, output: ""}
