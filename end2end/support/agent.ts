import {
  Client,
  type ElicitResult,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import {
  StdioClientTransport,
  type StdioServerParameters,
} from "@modelcontextprotocol/client/stdio";

export const handshakes = ["initialize", "2026-07-28"] as const;
export type Handshake = (typeof handshakes)[number];

/** Creates an MCP client that connects with `handshake` and declares `capabilities`. */
function createClient(handshake: Handshake, capabilities = {}): Client {
  const mode = handshake === "initialize" ? "legacy" : { pin: handshake };
  return new Client({ name: "test", version: "1" }, { versionNegotiation: { mode }, capabilities });
}

/** The official MCP client, connected to a workspace. */
export class Agent {
  private constructor(readonly client: Client) {}

  /** Connects to the HTTP `endpoint` with the bearer `token`. */
  static async connect(
    endpoint: string,
    token: string,
    handshake: Handshake = "2026-07-28",
  ): Promise<Agent> {
    const client = createClient(handshake);
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(endpoint), { requestInit }));
    return new Agent(client);
  }

  /** Spawns `program` and connects over stdio. If `elicit` is given, it handles elicitations. */
  static async start(
    program: StdioServerParameters,
    handshake: Handshake = "2026-07-28",
    elicit?: (message: string) => ElicitResult,
  ): Promise<Agent> {
    const client = createClient(handshake, elicit && { elicitation: { form: {} } });
    if (elicit)
      client.setRequestHandler("elicitation/create", ({ params }) => elicit(params.message));
    await client.connect(new StdioClientTransport(program));
    return new Agent(client);
  }

  /** Calls the tool `name` with `args`, and returns its text. Throws if the result is an error. */
  async callTool(name: string, args: Record<string, unknown>): Promise<string> {
    const result = await this.client.callTool({ name, arguments: args });
    const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    if (result.isError) throw new Error(text);
    return text;
  }
}
