import { setImmediate as nextTurn } from 'node:timers/promises';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import manifest from '../../../package.json' with { type: 'json' };
import { asResult, type BuiltIn, Declined } from './tool.ts';

/** A long list goes out in pages, with the event loop's turn between them. */
const PAGE_SIZE = 100;

/** Serves a built-in source over MCP, in this process, and gives the client's end of the connection. */
export async function serve({ name, instructions, tools }: BuiltIn): Promise<InMemoryTransport> {
  const { server } = new McpServer(
    { name, version: manifest.version },
    { capabilities: { tools: {} }, instructions },
  );
  const byName = new Map(tools.map((tool) => [tool.definition.name, tool]));

  server.setRequestHandler(ListToolsRequestSchema, async ({ params }) => {
    const from = Number(params?.cursor ?? 0);
    await nextTurn();
    const nextCursor = from + PAGE_SIZE < tools.length ? String(from + PAGE_SIZE) : undefined;
    return { tools: tools.slice(from, from + PAGE_SIZE).map(({ definition }) => definition), nextCursor };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }): Promise<CallToolResult> => {
    try {
      const tool = byName.get(params.name);
      if (!tool) throw new Declined(`There is no tool "${params.name}".`);
      return asResult(await tool.run(params.arguments ?? {}, signal)) as CallToolResult;
    } catch (error) {
      if (error instanceof Declined)
        return { content: [{ type: 'text', text: error.message }], isError: true };
      // Nothing is serialized on the way, so the connection gets the error itself, and can tell what it means.
      throw new McpError(ErrorCode.InternalError, 'The call failed.', error);
    }
  });

  const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair();
  await server.connect(serverEnd);
  return clientEnd;
}
