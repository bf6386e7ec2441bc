<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>weld_bringup</name>
  <version>0.2.0</version>
  <description>Launch files and the RViz configuration of Weld Monitor.</description>
  <maintainer email="maintainers@weld-monitor.example">Weld Monitor maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>weld_monitor</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
