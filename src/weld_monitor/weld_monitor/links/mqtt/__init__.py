"""Results for an MES, over MQTT."""
