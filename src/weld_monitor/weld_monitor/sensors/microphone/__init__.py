"""The microphone: a device, or a sound file played in real time."""
