// The agent's tools for resources. They are offered only in a chat that has a source with some.
import { z } from 'zod';
import { describeTool } from '../../builtin/tool.ts';

const source = z.string().optional();

export const LIST_RESOURCES = describeTool('list_resources', {
  description: "Lists the sources' resources: documents and data that can be read by URI.",
  input: { source, query: z.string().optional().describe('Only those that hold these words') },
});

export const READ_RESOURCE = describeTool('read_resource', {
  description: 'Reads a resource: one that is listed, a filled-in template, or a link in a result.',
  input: { uri: z.string(), source },
});
