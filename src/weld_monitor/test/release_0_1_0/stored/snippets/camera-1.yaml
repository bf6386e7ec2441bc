camera:
  source: >-
    nvarguscamerasrc ! video/x-raw(memory:NVMM),width=1280,height=720,framerate=60/1
    ! nvvidconv ! video/x-raw,format=BGRx
