// Connects one of the TypeScript SDKs to a server, then runs one of the client's methods for each
// line of input, {"method", "params"}, and prints each result on a line. Any complaint is fatal.
// Usage: node client.mjs sdk|client legacy|auto '{"command", "args", "env"}'
import { createInterface } from "node:readline";

const [library, mode, server] = process.argv.slice(2);
const [{ Client }, { StdioClientTransport }] = await Promise.all(
  library === "sdk"
    ? [import("@modelcontextprotocol/sdk/client/index.js"), import("@modelcontextprotocol/sdk/client/stdio.js")]
    : [import("@modelcontextprotocol/client"), import("@modelcontextprotocol/client/stdio")],
);

const client = new Client({ name: `typescript-${library}`, version: "1" }, { versionNegotiation: { mode } });
client.onerror = (error) => {
  console.error(error);
  process.exit(1);
};
await client.connect(new StdioClientTransport(JSON.parse(server)));
console.log(JSON.stringify({ era: client.getProtocolEra?.() ?? "legacy" }));

for await (const line of createInterface({ input: process.stdin })) {
  const { method, params } = JSON.parse(line);
  console.log(JSON.stringify(await client[method](params ?? undefined)));
}
await client.close();
