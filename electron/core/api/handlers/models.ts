import type { modelRequests } from '#shared/api/models.ts';
import type { Desk, Handlers } from './desk.ts';

export function modelHandlers({ core }: Desk): Handlers<typeof modelRequests> {
  return {
    'model.list': (draft, { models }) => models.list(draft),
    'model.save': (draft, { models }) => models.save(draft),
    'model.makeDefault': ({ name }, { models }) => models.makeDefault(name),
    'model.forget': ({ name }, { models }) => models.forget(name),
    'model.forgetKey': (draft, { models }) => models.forgetKey(draft),
    'model.spending': () => core.spending.byDay(),
    'model.keySource': (draft, { models }) => models.keySource(draft),
    'model.find': (_nothing, { models }) => models.find(),
    'model.builtIn': (_nothing, { models }) => models.builtIn(),
    'model.download': ({ id }, { models }) => models.download(id),
    'model.cancelDownload': ({ id }, { models }) => models.cancelDownload(id),
    'model.remove': ({ id }, { models }) => models.remove(id),
    'model.retryGraphics': () => core.builtIn.retryGraphics(),
    'model.cancelGraphics': () => core.builtIn.cancelGraphics(),
  };
}
