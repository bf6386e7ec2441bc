"""Every kind of sensor, sense and link that a recipe can name."""

from weld_monitor.core.specs import Spec
from weld_monitor.links.modbus.spec import MODBUS
from weld_monitor.links.mqtt.spec import MQTT
from weld_monitor.links.opcua.spec import OPCUA
from weld_monitor.senses.bead.spec import BEAD
from weld_monitor.senses.electrical.spec import ELECTRICAL
from weld_monitor.senses.ring.spec import RING
from weld_monitor.senses.sound.spec import SOUND
from weld_monitor.senses.vision.spec import VISION
from weld_monitor.sensors.camera.spec import CAMERA
from weld_monitor.sensors.laser_line.spec import LASER_LINE

KINDS: dict[str, Spec] = {
    "camera": CAMERA,
    "laser_line": LASER_LINE,
    "vision": VISION,
    "bead": BEAD,
    "sound": SOUND,
    "electrical": ELECTRICAL,
    "ring": RING,
    "gateway": MODBUS,
    "opcua": OPCUA,
    "mqtt": MQTT,
}
