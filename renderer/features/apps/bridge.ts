// The host's end of an app's conversation. It has no client: every request goes to the main process, which
// knows the app's source and passes its calls through the gate.
import {
  AppBridge,
  type McpUiHostContext,
  PostMessageTransport,
} from '@modelcontextprotocol/ext-apps/app-bridge';
import type { JsonObject } from '#shared/json.ts';
import type { ToolResult } from '#shared/tool.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { request } from '../../app/api.ts';

export const MAX_HEIGHT = 1200;

const DARK = matchMedia('(prefers-color-scheme: dark)');
/** The protocol's names for the colours of the theme. */
const COLOURS = {
  'background-primary': 'background',
  'background-secondary': 'sidebar',
  'background-tertiary': 'muted',
  'background-danger': 'bad-soft',
  'background-warning': 'warn-soft',
  'text-primary': 'foreground',
  'text-secondary': 'muted-foreground',
  'text-danger': 'bad',
  'text-success': 'good',
  'text-warning': 'warn',
  'border-primary': 'border',
  'ring-primary': 'primary',
};

type Result = Parameters<AppBridge['sendToolResult']>[0];

interface Options {
  readonly appId: string;
  readonly frame: Window;
  readonly onResize: (height: number) => void;
  readonly onMessage: (text: string) => void;
}

export type Bridge = Awaited<ReturnType<typeof connectApp>>;

/** It must be listening before the app loads. `started` resolves when the app has said that it is ready. */
export async function connectApp({ appId, frame, onResize, onMessage }: Options) {
  const capabilities = {
    serverTools: {},
    serverResources: {},
    openLinks: {},
    logging: {},
    message: { text: {} },
  };
  const bridge = new AppBridge(null, { name: 'Tributary', version: manifest.version }, capabilities, {
    hostContext: context(),
  });
  const started = Promise.withResolvers<undefined>();

  bridge.oncalltool = ({ name, arguments: args = {} }) =>
    request('apps.call', { appId, tool: name, args }) as Promise<Result>;
  bridge.onreadresource = async ({ uri }) => ({
    contents: (await request('apps.read', { appId, uri })).flatMap((piece) =>
      piece.type === 'resource' ? [piece.resource as { uri: string; text: string }] : [],
    ),
  });
  bridge.onlistresources = () => request('apps.list', { appId });
  bridge.onopenlink = async ({ url }) => ({ isError: !(await request('apps.openLink', { appId, url })) });
  bridge.onmessage = ({ content }) => {
    onMessage(content.flatMap((piece) => (piece.type === 'text' ? [piece.text] : [])).join('\n'));
    return Promise.resolve({});
  };
  bridge.addEventListener('loggingmessage', ({ level, data }) => {
    const text = (typeof data === 'string' ? data : JSON.stringify(data ?? null)).slice(0, 2000);
    request('apps.log', { appId, level, text }).catch(() => undefined);
  });
  bridge.addEventListener('sizechange', ({ height }) => {
    if (height !== undefined) onResize(Math.min(Math.max(height, 0), MAX_HEIGHT));
  });
  bridge.addEventListener('initialized', () => started.resolve(undefined));

  const followTheme = () => bridge.setHostContext(context());
  DARK.addEventListener('change', followTheme);
  await bridge.connect(new PostMessageTransport(frame, frame));

  return {
    started: started.promise,
    sendInput: (args: JsonObject) => bridge.sendToolInput({ arguments: args }),
    sendResult: (result: ToolResult) => bridge.sendToolResult(result as Result),
    sendFailure: (reason: string) => bridge.sendToolCancelled({ reason }),
    close(): Promise<void> {
      DARK.removeEventListener('change', followTheme);
      return bridge.close();
    },
  };
}

function context(): McpUiHostContext {
  const probe = document.body.appendChild(document.createElement('span'));
  const colours = Object.entries(COLOURS).map(([name, own]) => {
    probe.style.color = `var(--color-${own})`;
    return [`--color-${name}`, getComputedStyle(probe).color] as const;
  });
  probe.remove();
  return {
    theme: DARK.matches ? 'dark' : 'light',
    styles: {
      variables: Object.fromEntries(colours) as NonNullable<McpUiHostContext['styles']>['variables'],
    },
    displayMode: 'inline',
    availableDisplayModes: ['inline'],
    containerDimensions: { maxHeight: MAX_HEIGHT },
    platform: 'desktop',
    locale: navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}
