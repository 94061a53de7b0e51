// Each folder in e2e/fixtures/homes is a home as one version of the database left it. None is ever edited.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openHost } from '#fixtures/host.ts';
import { startModel } from '#fixtures/model.ts';
import { remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { repo } from '#fixtures/world.ts';

const HOMES = join(repo, 'e2e/fixtures/homes');

test.for(readdirSync(HOMES))(
  'a home of version %s opens whole, and its chat goes on',
  async (version, { world }) => {
    cpSync(join(HOMES, version), world.home, { recursive: true });
    const host = openHost(world, { lifetime: 'command', attended: false });
    const detail = await host.detail('lab');
    expect(detail.guide.text).toBe('Write briefly.\n');
    expect(detail.tools.map(({ treatment }) => treatment)).toEqual([
      'safe',
      'ask',
      'sensitive',
      'blocked',
      'safe',
    ]);
    expect(host.activity.page().calls.map(({ tool }) => tool)).toEqual(['write', 'read']);
    const [{ id: chatId, title }] = host.chats.list();
    expect(title).toBe('How are the otters?');

    expect(host.turns.search('otters fine')).toMatchObject([{ chatId, position: 0 }]);

    // The servers that it was saved with are long gone.
    const model = await startModel(world);
    world.sources({ Lab: { url: (await remoteLab(world)).url } });
    world.settings({ model: { ...model.settings, contextTokens: 16_000 } });
    host.config.reload();
    model.script(
      ({ results }) => ({
        calls: [
          {
            name: 'exec',
            args: {
              code: `return (await tools.result({ handle: '${/handle (\w+)/.exec(results[0])[1]}' })).text.length`,
            },
          },
          { name: 'mcp__lab__write' },
        ],
      }),
      { text: 'Fine too.' },
    );
    expect(await (await host.say('Well?', { chatId, mode: 'ask' })).done).toEqual({ tag: 'done' });
    expect(model.requests[0].text).toMatch(/Two calls\..*The otters are fine\..*And the badgers\?/);
    expect(model.requests[1].results.slice(2)).toEqual(['60000', 'write got {}']);
  },
);
