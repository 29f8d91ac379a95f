# yaml-language-server: $schema=/usr/share/edged/edged.schema.json
# After an edit, run `edged doctor` and `systemctl reload edged`.
version: 1
state_dir: /var/lib/edged
socket: /run/edged/edged.sock

# With the package edged-model, faults that no rule knows are diagnosed too.
# model: {name: default}

# These only alert. To see what else could be checked here, run `edged init` in an empty folder.
checks:
  root: {disk: /, below: 90%}
  memory: {memory: 90%}
  # api: {http: "http://127.0.0.1:8080/health", restart: api.service}

devices:
  host: {adapter: host}

# The shipped repairs, with the lines that each needs, are in /usr/share/edged/graphs.
workflows:
  board: {}   # reports heat and undervoltage

# With no recipient, alerts are only in `edged status` and the journal.
# notify:
#   ops: {webhook: "https://example.org/hooks/edged"}
