# Written for edged in the style of real machine output, and model-labelled.
split: tuning
choices:
  node_crashed:
    means: a ROS node has exited or crashed
    examples: ["process has died, exit code -6", "node terminated unexpectedly", "driver node segfaulted"]
  transform_missing:
    means: a TF transform is missing or out of date
    examples: ["could not transform base_link to map", "tf lookup timed out", "frame odom does not exist"]
  lost:
    means: the robot does not know where it is
    examples: ["localization lost", "pose covariance too large", "scan does not match the map"]
  path_blocked:
    means: no path can be found or the robot is stuck behind an obstacle
    examples: ["failed to create a plan", "obstacle blocking the way", "robot is not making progress"]
cases:
  node_crashed:
    - "[ERROR] [realsense2_camera_node-2]: process has died [pid 4410, exit code -11, cmd '/opt/ros/humble/lib/realsense2_camera/realsense2_camera_node']"
    - "terminate called after throwing an instance of 'rclcpp::exceptions::RCLError'"
    - "[ros2run]: Aborted"
    - "[lifecycle_manager]: Have not received a heartbeat from bt_navigator."
    - "kernel: ekf_node[2231]: segfault at 18 ip 0000ffff8a1c sp 0000ffffd2e0 error 4"
    - "REQUIRED process [base_driver-3] has died! Initiating shutdown!"
    - "component_container_isolated killed by signal SIGKILL"
    - "robot-bringup.service: Main process exited, code=dumped, status=6/ABRT"
  transform_missing:
    - "[tf_help]: Transform data too old when converting from map to odom"
    - "Lookup would require extrapolation into the future. Requested time 1712.4 but the latest data is at time 1709.9"
    - "Invalid frame ID \"map\" passed to canTransform argument target_frame"
    - "Message Filter dropping message: frame 'laser' at time 88.2 for reason 'the timestamp on the message is earlier than all the data in the transform cache'"
    - "tf2.ConnectivityException: 'odom' and 'base_footprint' are not part of the same tree"
    - "TF_OLD_DATA ignoring data from the past for frame wheel_left"
    - "[local_costmap]: Timed out waiting for transform from base_link to odom to become available"
    - "No transform from [camera_link] to [world]"
  lost:
    - "[amcl]: AMCL cannot publish a pose or update the transform. Please set the initial pose..."
    - "ORB-SLAM: Track lost, trying to relocalise"
    - "ndt_scan_matcher: score 1.2 is below the threshold 2.3, position unreliable"
    - "particle filter diverged, spread 6.4 m"
    - "rtabmap: Odometry failed: not enough inliers 0/20"
    - "kidnapped robot suspected: pose jumped 11 m in one update"
    - "EKF position estimate invalid, innovation check failing"
    - "no reflectors matched for 15 s, vehicle position unknown"
  path_blocked:
    - "[planner_server]: GridBased: failed to generate a valid path to (4.20, -1.75)"
    - "[controller_server]: Failed to make progress"
    - "DWBLocalPlanner: No valid trajectories out of 419!"
    - "RegulatedPurePursuitController detected collision ahead!"
    - "Starting point in lethal space! Cannot create feasible plan."
    - "move_base: Aborting because the robot appears to be oscillating, even after all recovery behaviors"
    - "aisle 7 obstructed by a pallet for 120 s, waiting"
    - "[behavior_server]: backup failed, footprint would hit something"
  healthy:
    - "[INFO] [map_saver-1]: process has finished cleanly [pid 5120]"
    - "[INFO] [amcl-4]: process started with pid [3301]"
    - "[static_transform_publisher]: Spinning until stopped - publishing transform from 'base_link' to 'laser'"
    - "[amcl]: Setting pose (171.2): 0.120 -0.340 1.571"
    - "relocalisation succeeded, tracking again"
    - "[controller_server]: Reached the goal!"
    - "[controller_server]: Passing new path to controller."
    - "obstacle cleared, resuming route"
    - "[lifecycle_manager]: Managed nodes are active"
    - "[slam_toolbox]: loop closure accepted, 412 nodes in graph"
  unrelated:
    - "colcon build: CMake Error: Could not find a package configuration file provided by \"OpenCV\""
    - "No space left on device: '/data/bags/run_22.mcap'"
    - "battery at 9%, please charge"
    - "joy_node: Couldn't open joystick force feedback"
    - "E: Unable to locate package ros-humble-foo"
    - "wpa_supplicant: CTRL-EVENT-DISCONNECTED reason=4"
    - "DeprecationWarning: setup.py install is deprecated"
