import { ignore } from '#shared/abort.ts';
import type { searchRequests } from '#shared/api/search.ts';
import { editSearch } from '../../config/edit.ts';
import type { Desk, Handlers } from './desk.ts';

export function searchHandlers({ core }: Desk): Handlers<typeof searchRequests> {
  return {
    'meaning.status': async (_nothing, { config }) => (await core.meaning()).status(config.current.search),
    'meaning.state': async (_nothing, { config: { current } }) =>
      current.search.meaning ? (await core.meaning()).state(current.search) : undefined,

    'meaning.switch': async ({ isOn, folder }, { config, finder }) => {
      await editSearch(config, { meaning: isOn, folder });
      await (await core.meaning.begun)?.stop();
      core.events.emit('meaning');
      // So that the user's first search need not wait for the download, or for the tools to be read.
      if (isOn) finder.search([], 'tools', 0).catch(ignore);
    },

    'meaning.remove': async (_nothing, { config }) => {
      await editSearch(config, { meaning: false });
      await (await core.meaning()).remove();
      core.events.emit('meaning');
    },
  };
}
