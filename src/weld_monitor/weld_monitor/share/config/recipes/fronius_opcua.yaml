# A Fronius TPS/i, read over OPC UA with no other software. Copy it, and put in the source's address.
# It has no limits yet, so its welds are not_decidable. Record good welds, and learn them with
#   weld teach BAG --recipe fronius.yaml -o job.yaml
name: fronius_opcua

cell:
  signals:
    arc: {opcua: "opc.tcp://127.0.0.1:4840", node: "ns=1;s=PROCESS_ACTIVE"}
    current: {opcua: "opc.tcp://127.0.0.1:4840", node: "ns=1;s=ACTUAL_CURRENT"}
    voltage: {opcua: "opc.tcp://127.0.0.1:4840", node: "ns=1;s=ACTUAL_VOLTAGE"}
    wire_feed: {opcua: "opc.tcp://127.0.0.1:4840", node: "ns=1;s=ACTUAL_WFS", unit: m/min}

supervisor:
  # The readings follow PROCESS_ACTIVE by almost a second.
  ignition_s: 1.5

vision: {enabled: false}
bead: {enabled: false}
sound: {enabled: false}
electrical: {enabled: true}
