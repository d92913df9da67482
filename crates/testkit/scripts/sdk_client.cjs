// Drives `PROGRAM mcp` with the official TypeScript SDK, and prints what it saw.
// Arguments: PROGRAM, and the lifecycle, `initialize` or `discover`.
// It is CommonJS because only `require` looks in NODE_PATH.

const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

async function main(command, lifecycle) {
  const versionNegotiation = { mode: lifecycle === "discover" ? "auto" : "legacy" };
  const client = new Client({ name: "sdk", version: "1" }, { versionNegotiation });
  await client.connect(new StdioClientTransport({ command, args: ["mcp"], env: process.env }));
  const call = (fields) => client.callTool({ name: "lsp", arguments: fields });
  const { tools } = await client.listTools();
  const found = await call({ operation: "findReferences", symbol: "shop.py:total" });
  const refusal = await call({ operation: "hover" });
  const seen = {
    version: client.getNegotiatedProtocolVersion(),
    tools: tools.map((tool) => tool.name),
    text: found.content.map((block) => block.text).join(""),
    refused: refusal.isError,
  };
  await client.close();
  console.log(JSON.stringify(seen));
}

main(...process.argv.slice(2));
