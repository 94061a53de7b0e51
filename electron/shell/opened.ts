import { app } from 'electron';
import { ignore } from '#shared/abort.ts';
import { bundleArgument, projectArgument } from './arguments.ts';

export type Opened = ReturnType<typeof watchOpened>;

/** Keeps what has been opened with the app until that is ready for it. macOS tells of a bundle before there is a window. */
export function watchOpened() {
  let [project, waiting] = [projectArgument(), bundleArgument()];
  let announce: () => void = ignore;
  const hear = (path: string) => {
    waiting = path;
    announce();
  };
  app.on('open-file', (event, path) => {
    event.preventDefault();
    hear(path);
  });
  app.on('second-instance', (_event, _argv, _cwd, data) => {
    const given = data as { project?: string; bundle?: string };
    project = given.project ?? project;
    if (given.bundle) hear(given.bundle);
  });
  return {
    takeProject(): string | undefined {
      const root = project;
      project = undefined;
      return root;
    },
    onBundle: (listener: () => void) => void (announce = listener),
    takeBundle(): string | undefined {
      const path = waiting;
      waiting = undefined;
      return path;
    },
  };
}
