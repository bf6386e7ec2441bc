rosbag2_bagfile_information:
  version: 5
  storage_identifier: mcap
  starting_time: &id001
    nanoseconds_since_epoch: 1798878768166667749
  duration: &id002
    nanoseconds: 5702866333
  message_count: 1095
  topics_with_message_count:
  - topic_metadata:
      name: /weld/cell_state
      type: weld_msgs/msg/CellState
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 574
  - topic_metadata:
      name: /profile
      type: sensor_msgs/msg/PointCloud2
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 287
  - topic_metadata:
      name: /weld/command
      type: weld_msgs/msg/WeldCommand
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 228
  - topic_metadata:
      name: /weld/summary
      type: weld_msgs/msg/WeldSummary
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 6
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - 20270102T083249Z_weld0001_sim-1000_0.mcap
  files:
  - path: 20270102T083249Z_weld0001_sim-1000_0.mcap
    starting_time: *id001
    duration: *id002
    message_count: 1095
