# yaml-language-server: $schema=schemas/site.json
# A ROS 2 robot with two CANopen drives and a lidar.
# Its unit needs the drop-ins ros2.conf and can-restart.conf.
version: 1
state_dir: /var/lib/edged
socket: /run/edged/edged.sock
ros: {workflows: [planner, lidar]}   # other nodes may start these

devices:
  host: {adapter: host, units: [lidar.service]}
  estop: {adapter: gpio, line: GPIO22, active_low: true, bias: pull-up}
  bus: {adapter: can, interface: can0}
  left: {adapter: can, interface: can0, node: 1, profile: cia402, needs: bus}
  right: {adapter: can, interface: can0, node: 2, profile: cia402, needs: bus}
  ros: {adapter: ros2, qos: {/scan: {reliability: best_effort}}}   # never slow the lidar down
  planner: {adapter: ros2, node: /planner_server}

workflows:
  board: {}
  bus: {graph: can-bus, watch: &unless_stopped {mute: {call: estop.read, when: result.active}}}
  left: {graph: cia402-drive, devices: {drive: left}, watch: *unless_stopped}
  right: {graph: cia402-drive, devices: {drive: right}, watch: *unless_stopped}
  planner: {graph: ros-lifecycle, devices: {node: planner}}
  lidar:
    graph: ros-topic
    inputs: {topic: /scan, unit: lidar.service, witness: /odom, diagnostic: lidar}

policy:
  rules:
    - {tools: bus.restart, action: allow, limit: 3 per 1h}
    - {tools: [left.reset_fault, right.reset_fault], action: allow, limit: 3 per 1h}
    - {tools: [planner.configure, planner.activate], action: allow, limit: 5 per 1h}
    - {tools: host.restart_unit, action: allow, limit: 3 per 1h}
  interlocks:
    - {tools: ["left.*", "right.*"], call: estop.read, require: not result.active}

metrics: {port: 9464}
