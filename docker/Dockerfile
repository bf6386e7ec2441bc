# docker/monitor chooses the platform: jetpack6, jetpack7 or x86.
ARG PLATFORM=x86

# JetPack 6.1 and 6.2: CUDA 12.6 and TensorRT 10.3.
FROM nvcr.io/nvidia/l4t-jetpack:r36.4.0 AS jetpack6
ENV ROS_DISTRO=humble
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3-libnvinfer \
    && rm -rf /var/lib/apt/lists/*

FROM ubuntu:24.04 AS x86
ENV ROS_DISTRO=jazzy

# JetPack 7.2 has no base image for Orin: CUDA 13.2 and TensorRT 10.16 come from its apt suite.
FROM ubuntu:24.04 AS jetpack7
ENV ROS_DISTRO=jazzy
ADD --chmod=644 https://repo.download.nvidia.com/jetson/jetson-ota-public.asc /usr/share/keyrings/jetson.asc
# The marker file tells NVIDIA's packages that there is no boot firmware to update.
RUN export DEBIAN_FRONTEND=noninteractive \
    && apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && printf 'deb [signed-by=/usr/share/keyrings/jetson.asc] https://repo.download.nvidia.com/jetson/%s r39.2 main\n' \
        common som >/etc/apt/sources.list.d/jetson.list \
    && install -D /dev/null /opt/nvidia/l4t-packages/.nv-l4t-disable-boot-fw-update-in-preinstall \
    && apt-get update \
    && apt-get install -y --no-install-recommends cuda-cudart-13-2 python3-libnvinfer \
    && rm -rf /var/lib/apt/lists/*

# hadolint ignore=DL3006
FROM ${PLATFORM}
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ENV LANG=C.UTF-8

ARG ROS_APT_SOURCE=1.1.0
# hadolint ignore=SC1091
RUN export DEBIAN_FRONTEND=noninteractive \
    && . /etc/os-release \
    && apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && curl --fail --location --output /tmp/ros.deb \
        "https://github.com/ros-infrastructure/ros-apt-source/releases/download/${ROS_APT_SOURCE}/ros2-apt-source_${ROS_APT_SOURCE}.${VERSION_CODENAME}_all.deb" \
    && apt-get install -y --no-install-recommends /tmp/ros.deb \
    && apt-get update \
    && apt-get install -y --no-install-recommends \
        "ros-${ROS_DISTRO}-ros-base" "ros-${ROS_DISTRO}-rosbag2-storage-mcap" \
        "ros-${ROS_DISTRO}-audio-common-msgs" \
        build-essential cmake python3-colcon-common-extensions python3-dev python3-venv \
        gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good \
        gstreamer1.0-plugins-bad libegl1 libgles2 libportaudio2 \
    && rm -rf /tmp/ros.deb /var/lib/apt/lists/*

ARG PLATFORM
WORKDIR /opt/weld
COPY pyproject.toml ./
COPY docker/requirements-${PLATFORM}.txt docker/requirements.txt docker/
# The venv sees the system's rclpy and tensorrt. This layer outlives changes to the source.
RUN python3 -m venv --system-site-packages .venv \
    && .venv/bin/pip install --no-cache-dir "uv>=0.8,<1" \
    && .venv/bin/uv pip install --no-cache --compile-bytecode --python .venv/bin/python \
        --requirement pyproject.toml --requirement "docker/requirements-${PLATFORM}.txt"

COPY . .
# Run by the venv's Python, colcon makes executables that use it.
# hadolint ignore=SC1090
RUN . "/opt/ros/${ROS_DISTRO}/setup.bash" \
    && .venv/bin/python -m colcon build --merge-install --base-paths src \
        --cmake-args -DBUILD_TESTING=OFF -DPython3_EXECUTABLE=/opt/weld/.venv/bin/python \
    && rm -rf build log \
    && chmod -R a+rX install docker \
    && install -d -m 1777 /var/lib/weld

ENV WELD_HOME=/var/lib/weld HOME=/var/lib/weld \
    NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=all
WORKDIR /cell
STOPSIGNAL SIGINT
ENTRYPOINT ["/opt/weld/docker/entrypoint.sh"]
CMD ["ros2", "launch", "weld_bringup", "jetson_orin.launch.py"]
