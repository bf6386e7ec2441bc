<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>weld_monitor</name>
  <version>0.2.0</version>
  <description>Nodes that watch a robotic arc weld, and the weld command.</description>
  <maintainer email="maintainers@weld-monitor.example">Weld Monitor maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>weld_msgs</exec_depend>
  <!-- The distributions' Python libraries are too old or absent, so pyproject.toml lists those. -->
  <exec_depend>portaudio19-dev</exec_depend>
  <exec_depend>python3-pip</exec_depend>
  <exec_depend>python3-venv</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
