version: 1
name: count
state: {turns: {type: integer, reduce: add}}
start: add
nodes:
  add: {set: {turns: 1}, next: pick}
  pick:
    decide: {evidence: jam, choices: {jam: {means: it is jammed, match: jam, next: keep}}, unsure: keep}
  keep: {call: store.put, with: {namespace: [a], key: b, value: "{{ state.turns }}"}, next: over}
  over: {end: done, output: "{{ state.turns }}"}
