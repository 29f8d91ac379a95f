# `mkdocs serve` shows the manual, and `mkdocs build` writes it to dist/site.
site_name: edged
site_description: Keeps unattended Linux boards and robots working.
site_dir: dist/site
strict: true
hooks: [tools/mkdocs_hook.py]
watch: [README.md, graphs]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.indexes, search.highlight]

markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - name: mermaid
          class: mermaid
          format: !!python/name:pymdownx.superfences.fence_code_format

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

not_in_nav: /files/

nav:
  - Home: README.md
  - install.md
  - checks.md
  - monit.md
  - first-repair.md
  - concepts.md
  - Shipped repairs:
      - graphs/README.md
      - graphs/board/README.md
      - graphs/can-bus/README.md
      - graphs/canopen-node/README.md
      - graphs/checks/README.md
      - graphs/cia402-drive/README.md
      - graphs/cooling/README.md
      - graphs/disk/README.md
      - graphs/gnss-power/README.md
      - graphs/gnss/README.md
      - graphs/i2c-sensor-power/README.md
      - graphs/i2c-sensor/README.md
      - graphs/modbus-device/README.md
      - graphs/modem-power-key/README.md
      - graphs/modem/README.md
      - graphs/ros-lifecycle/README.md
      - graphs/ros-topic/README.md
      - graphs/service/README.md
      - graphs/uplink-power-reboot/README.md
      - graphs/uplink-power/README.md
      - graphs/uplink-reboot/README.md
      - graphs/uplink/README.md
      - graphs/usb-serial/README.md
  - Writing repairs:
      - site-file.md
      - workflows.md
      - watches.md
      - trends.md
      - cases.md
      - simulators.md
  - Devices:
      - devices.md
      - adapters/uart.md
      - adapters/gpio.md
      - adapters/i2c.md
      - adapters/can.md
      - adapters/modbus.md
      - adapters/gnss.md
      - adapters/host.md
      - adapters/network.md
      - ros2.md
      - own-adapter.md
  - Diagnosis and the model:
      - why.md
      - calls.md
      - model.md
      - remote-models.md
      - search.md
  - Running edged:
      - operating.md
      - reboot.md
      - notifications.md
      - traces.md
      - troubleshooting.md
      - guarantees.md
      - cli.md
  - Many boards:
      - fleet.md
      - deploy.md
      - console.md
      - fleet-protocol.md
  - Python:
      - python.md
      - agents.md
      - langgraph.md
      - python-reference.md
  - Working on edged:
      - architecture.md
      - benchmarks.md
      - traps.md
