import { realpathSync, statSync } from 'node:fs';
import { Failure, toProblem } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import type { FileProblem, Project } from '#shared/sources/workspace.ts';
import { digestOf, readText, stampOf } from '../system/files.ts';
import { watchPaths } from '../system/watch.ts';
import { type ProjectFile, projectGuidancePaths, readProjectGuidance } from './guidance-files.ts';
import {
  type ConfigFile,
  configFiles,
  type FileEntry,
  type Layer,
  parseLayer,
  settingsFile,
} from './layer.ts';
import { type Configured, mergeEntries, type Trust } from './merge.ts';
import { readSettings, type Settings } from './settings.ts';
import {
  changesBetween,
  readSeals,
  type Seals,
  sealsOf,
  sealsOfGuidance,
  trustFile,
  writeSeals,
} from './trust.ts';

/** Lets an editor that empties a file before writing it finish. */
const SETTLE_MS = 60;

export interface Snapshot extends Settings {
  readonly sources: readonly Configured[];
  /** All that the files hold, whether or not it is in force. */
  readonly entries: readonly FileEntry[];
  readonly project?: Project;
  /** The project's instructions and skills, each with how far the user has agreed to it. */
  readonly guidance: readonly (ProjectFile & { readonly trust: Trust })[];
  readonly brokenFiles: readonly FileProblem[];
}

interface Options {
  readonly home: string;
  /** The project's real path. */
  readonly root: string | undefined;
  readonly watch: boolean;
  /** The config that this one follows on from, which knows what a broken file last said. */
  readonly after?: Config;
  readonly onChange: () => void;
}

/** What the files say now, for one project or none. While a file is broken, what it last said stays in force. */
export class Config {
  readonly home: string;
  readonly root: string | undefined;
  readonly #onChange: () => void;
  readonly #paths: readonly string[];
  readonly #lastGood: Map<string, Layer>;
  readonly #stopWatching: (() => void) | undefined;
  /** Of the files as they were when the snapshot was read. */
  #stamp: string;
  #seals: Seals = new Map();
  #snapshot: Snapshot;
  #settling: NodeJS.Timeout | undefined;

  constructor({ home, root, watch, after, onChange }: Options) {
    this.home = home;
    this.root = root;
    this.#onChange = onChange;
    this.#lastGood = new Map(after ? after.#lastGood : []);
    this.#paths = [
      ...this.files.map(({ path }) => path),
      ...(root ? [trustFile(home, root), ...projectGuidancePaths(root)] : []),
    ];
    this.#stopWatching = watch ? watchPaths(this.#paths, () => this.#look()) : undefined;
    this.#stamp = this.#stampOf();
    this.#snapshot = this.#read();
  }

  get current(): Snapshot {
    return this.#snapshot;
  }

  get files(): readonly ConfigFile[] {
    return configFiles(this.home, this.root);
  }

  /** False for a file that has been broken for as long as it has been looked at. */
  hasRead(file: string): boolean {
    return this.#lastGood.has(file);
  }

  reload(): void {
    this.#stamp = this.#stampOf();
    this.#snapshot = this.#read();
    this.#onChange();
  }

  /** Reloads if a file has changed since they were read. */
  refresh(): void {
    if (this.#stampOf() !== this.#stamp) this.reload();
  }

  /** Trusts the project's definitions, provided that they are still the ones that `digest` names. */
  trust(digest?: string): void {
    this.reload();
    const project = this.#project();
    if (digest !== undefined && digest !== project.digest) {
      throw new Failure({
        code: 'project_changed',
        message: 'The project has just changed. Review it again.',
      });
    }
    writeSeals(this.home, project.root, this.#seals);
    this.reload();
  }

  /** Takes back all that was agreed to, so the project is as if it had just been opened for the first time. */
  distrust(): void {
    writeSeals(this.home, this.#project().root, new Map());
    this.reload();
  }

  /** Runs an edit that the user made to one source in a form. If they trusted the source, they still do. */
  keepingTrust(slugs: readonly string[], edit: () => void): void {
    const before = this.#read().project;
    edit();
    this.#read();
    if (before && !before.changes.some(({ slug }) => slugs.includes(slug))) {
      const agreed = [...readSeals(this.home, before.root)].filter(([slug]) => !slugs.includes(slug));
      const edited = [...this.#seals].filter(([slug]) => slugs.includes(slug));
      writeSeals(this.home, before.root, new Map([...agreed, ...edited]));
    }
    this.reload();
  }

  close(): void {
    clearTimeout(this.#settling);
    this.#stopWatching?.();
  }

  #look(): void {
    if (this.#stampOf() !== this.#stamp) this.#settling = setTimeout(() => this.refresh(), SETTLE_MS);
  }

  #project(): Project {
    const { project } = this.#snapshot;
    if (!project) throw new Failure({ code: 'no_project', message: 'No project is open.' });
    return project;
  }

  #stampOf(): string {
    return this.#paths.map(stampOf).join();
  }

  #read(): Snapshot {
    const brokenFiles: FileProblem[] = [];
    const layers = this.files.flatMap((file) => {
      try {
        this.#lastGood.set(file.path, parseLayer(readText(file.path) ?? '', file));
      } catch (error) {
        brokenFiles.push({ file: file.path, problem: toProblem(error) });
      }
      return this.#lastGood.get(file.path) ?? [];
    });
    const entries = layers.flatMap((layer) => layer.entries);

    const { root } = this;
    const guidance = root === undefined ? { files: [], warnings: [] } : readProjectGuidance(root);
    this.#seals = new Map(
      root === undefined ? [] : [...sealsOf(entries, root), ...sealsOfGuidance(guidance.files)],
    );
    const agreed: Seals = root === undefined ? new Map() : readSeals(this.home, root);
    const changes = changesBetween(agreed, this.#seals, entries).map((change) => ({
      ...change,
      guidance: guidance.files.find(({ label }) => label === change.slug)?.kind,
    }));
    const trust = new Map<string, Trust>(
      changes.map(({ slug, kind }) => [slug, kind === 'new' ? 'new' : 'changed']),
    );
    const merged = mergeEntries(entries, (slug) => trust.get(slug) ?? 'trusted');

    const file = settingsFile(this.home);
    const { warnings, ...settings } = readSettings(this.#lastGood.get(file)?.document ?? {}, file);
    const digest = digestOf(
      canonical([root, ...[...this.#seals.values()].map((seal) => [seal.slug, seal.digest])]),
    );
    return {
      ...settings,
      sources: merged.sources,
      entries,
      guidance: guidance.files.map((each) => ({ ...each, trust: trust.get(each.label) ?? 'trusted' })),
      project: root === undefined ? undefined : { root, changes, digest, trusted: agreed.size > 0 },
      brokenFiles,
      warnings: [
        ...layers.flatMap((layer) => layer.warnings),
        ...merged.warnings,
        ...guidance.warnings,
        ...warnings,
      ],
    };
  }
}

export function projectRoot(folder: string): string {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Failure({ code: 'no_project', message: `The project folder ${folder} does not exist.` });
  }
  return realpathSync.native(folder);
}
