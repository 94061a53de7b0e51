// Where Ollama and LM Studio listen on this computer.
import { isWebUrl } from '#shared/url.ts';
import { type Environment, variable } from '../../system/environment.ts';

const SERVERS = [
  { name: 'Ollama', hostVariable: 'OLLAMA_HOST', port: '11434' },
  { name: 'LM Studio', hostVariable: 'LM_STUDIO_HOST', port: '1234' },
];

export function usualServers(env: Environment): { name: string; origin: string }[] {
  return SERVERS.flatMap(({ name, hostVariable, port }) => {
    const origin = originOf(variable(env, hostVariable)?.trim() ?? '', port);
    return origin ? { name, origin } : [];
  });
}

/** Reads a host as Ollama does: the scheme, the name and the port can each be left out. */
function originOf(host: string, usualPort: string): string | undefined {
  const hasScheme = host.includes('://');
  const url = URL.parse(hasScheme ? host : `http://${/^(:|$)/.test(host) ? '127.0.0.1' : ''}${host}`);
  if (!isWebUrl(url)) return undefined;
  if (!hasScheme && !/:\d+\/?$/.test(host)) url.port = usualPort;
  // The same variable tells the server to listen everywhere, which is no address to connect to.
  if (url.hostname === '0.0.0.0' || url.hostname === '[::]') url.hostname = '127.0.0.1';
  return url.origin;
}
