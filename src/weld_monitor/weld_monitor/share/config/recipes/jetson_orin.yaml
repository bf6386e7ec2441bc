# A starting point for a Jetson Orin. Copy it, choose the camera, and teach it your welds.
# Until then it judges with the shipped TIG model, and stops on welds that look unlike its own.
format_version: 1

camera:
  # CSI. Exposure (in ns) and gain are fixed: automatic ones chase the arc.
  source: >-
    nvarguscamerasrc sensor-id=0 aelock=true exposuretimerange="100000 100000"
    gainrange="1 1" ispdigitalgainrange="1 1"
    ! video/x-raw(memory:NVMM),width=1280,height=720,framerate=50/1
    ! nvvidconv ! video/x-raw,format=GRAY8

  # USB, with Motion JPEG decoded in hardware. For raw frames, `source: /dev/video0` is enough.
  # source: >-
  #   v4l2src device=/dev/video0 ! image/jpeg,width=1280,height=720
  #   ! nvv4l2decoder mjpeg=1 ! nvvidconv ! video/x-raw,format=GRAY8

  # RTSP with H.264, decoded in hardware. `latency` (in ms) delays every stop.
  # source: >-
  #   rtspsrc location=rtsp://camera.example/stream latency=50 protocols=tcp
  #   ! rtph264depay ! h264parse ! nvv4l2decoder enable-max-performance=1
  #   ! nvvidconv ! video/x-raw,format=GRAY8

  # For a camera with a ROS driver, give `topic` and no `source`.

# Enable these as the cell gets them.
bead:
  enabled: false
sound:
  enabled: false

inference:
  backend: auto  # `tensorrt` refuses to start on the CPU
  precision: auto

records:
  bags: true  # each weld's sensor data, which `weld teach` learns from
