// Takes one JSON request a line, and prints its answer and each change and event likewise.
const readline = require("node:readline");
const ua = require("node-opcua-client");

const say = (kind, content) => console.log(JSON.stringify([kind, content ?? null]));
const plain = ({ value }) => value?.text ?? (ArrayBuffer.isView(value) ? [...value] : value);
let client, session, namespace;
const id = (name) => `ns=${namespace};s=${name}`;
const subscribe = (requestedPublishingInterval) =>
  session.createSubscription2({
    requestedPublishingInterval,
    requestedLifetimeCount: 10000,
    // The client's patience grows with this, and it cannot follow the node tests' slower clock.
    requestedMaxKeepAliveCount: Math.floor(40000 / Math.max(requestedPublishingInterval, 20)),
    publishingEnabled: true,
  });

const methods = {
  async connect(port, encrypted, userName, password) {
    await methods.disconnect();
    client = ua.OPCUAClient.create({
      connectionStrategy: { maxRetry: 0 },
      securityMode: encrypted ? "SignAndEncrypt" : "None",
      securityPolicy: encrypted ? ua.SecurityPolicy.Basic256Sha256 : ua.SecurityPolicy.None,
    });
    await client.connect(`opc.tcp://127.0.0.1:${port}`);
    session = await client.createSession(
      userName ? { type: ua.UserTokenType.UserName, userName, password } : undefined,
    );
    namespace = (await session.readNamespaceArray()).indexOf("urn:weld-monitor");
    return "Good";
  },
  async disconnect() {
    await client?.disconnect();
  },
  async read(name) {
    const read = await session.read({ nodeId: id(name) });
    return [plain(read.value), read.statusCode.name];
  },
  async write(values) {
    const writes = Object.entries(values).map(([name, [dataType, value]]) => ({
      nodeId: id(name),
      attributeId: ua.AttributeIds.Value,
      value: { value: { dataType, value } },
    }));
    return (await session.write(writes)).map((status) => status.name);
  },
  async call(name) {
    const result = await session.call({ objectId: id("WeldMonitor"), methodId: id(name) });
    return [result.statusCode.name, ...(result.outputArguments ?? []).map(plain)];
  },
  async watch(names, intervalMs) {
    const subscription = await subscribe(intervalMs);
    for (const name of names) {
      const wish = { samplingInterval: 0, queueSize: 10, discardOldest: true };
      const item = await subscription.monitor({ nodeId: id(name) }, wish, "Both");
      item.on("changed", ({ value, statusCode }) =>
        say("change", [name, plain(value), statusCode.name, Number(process.hrtime.bigint()) / 1e9]),
      );
    }
  },
  async listen(fields) {
    const filter = ua.constructEventFilter(["Message", ...fields.map((f) => `${namespace}:${f}`)]);
    const server = { nodeId: "i=2253", attributeId: ua.AttributeIds.EventNotifier };
    const item = await (await subscribe(20)).monitor(server, { queueSize: 100, filter }, "Both");
    item.on("changed", (values) => say("event", values.map(plain)));
  },
};

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [method, ...given] = JSON.parse(line);
    say("answer", await methods[method](...given).catch((error) => `failed: ${error.message}`));
  }
  process.exit();
})();
