import { mayDropFolders } from '../config/folders.ts';
import type { Party } from './connection/exchanges.ts';
import type { Holder, Server } from './server.ts';

type Subject = Pick<Server, 'holders' | 'keeper' | 'notes' | 'connection' | 'changed'>;

/** Which project a server has been told of. Once it has asked, it is shared only within that project. */
export class ProjectBinding {
  readonly #server: Subject;
  #told: { readonly project: string | undefined } | undefined;

  constructor(server: Subject) {
    this.#server = server;
  }

  admits({ party }: Holder): boolean {
    const { holders, keeper } = this.#server;
    return !this.#told || holders.size === 0 || keeper.context.config.root === party.project;
  }

  /** A new keeper may have another project. */
  followKeeper(): void {
    const { keeper, connection } = this.#server;
    if (this.#told && this.#told.project !== keeper.party.project) connection?.projectChanged();
  }

  /** The project to name when the server asks. `party` is whose request it was working on. */
  readonly tell = (party: Party | undefined): string | undefined => {
    const server = this.#server;
    const { configured, context } = server.keeper;
    const project = context.config.root;
    this.#told = { project };
    for (const holder of [...server.holders]) if (holder.party.project !== project) holder.moveOn();
    if (project !== undefined && mayDropFolders(configured.definition, context.userHome)) {
      server.notes.serving = project;
      server.changed();
    }
    if (!party || party.project === project) return project;
    // It may keep this answer, which is not the keeper's.
    void server.connection?.settled().then(() => server.connection?.projectChanged());
    return party.project;
  };
}
