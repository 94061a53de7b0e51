import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/server';

const TOOLS = [
  { name: 'read', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } },
  { name: 'write', inputSchema: { type: 'object' } },
];

/** The lab's `read` and `write`, with its orders `hang` and `progress`, on revision 2026-07-28. */
export function createModernLab(record) {
  const server = new Server(
    { name: 'lab', version: '2' },
    { capabilities: { tools: { listChanged: true } } },
  );
  server.setRequestHandler('tools/list', () => ({ tools: TOOLS }));
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: args } }, { mcpReq }) => {
    await record({ call: name, args });
    if (args.hang) await new Promise(() => undefined);
    for (let progress = 0; progress < (args.progress ?? 0) && !mcpReq.signal.aborted; progress++) {
      const params = { progressToken: mcpReq._meta.progressToken, progress };
      await mcpReq.notify({ method: 'notifications/progress', params });
      await sleep(50);
    }
    return { content: [{ type: 'text', text: `${name} got ${JSON.stringify(args)}` }] };
  });
  return server;
}
