// The skills in the user's folders, and in the project's.
import { basename, join } from 'node:path';
import { messageOf } from '#shared/failure.ts';
import type { Config, Snapshot } from '../config/config.ts';
import {
  filesOf,
  GUIDANCE_LIMITS,
  SKILL_FILE,
  skillsIn,
  userSkillFolders,
} from '../config/guidance-files.ts';
import { digestOf, readText, realOrNothing, stampOf } from '../system/files.ts';
import { splitSkill } from './front-matter.ts';
import { invalidSkill, isByNameOnly, nameOf, type Skill } from './skill.ts';

const UNAGREED = {
  new: 'It waits for you to trust the project.',
  changed: 'It has changed, and waits for your review of the project.',
};

function textOf(folder: string, file: string): string {
  const text = readText(join(folder, file), GUIDANCE_LIMITS.fileMb) ?? '';
  if (text.includes('\0')) throw invalidSkill(`${file} is not text.`);
  return text;
}

/** One with no name has that of its folder. */
function skillAt(folder: string, text: string, author: string): Skill {
  const parts = splitSkill(text);
  const { name, description } = parts?.fields ?? {};
  const hasDescription = typeof description === 'string' && description.trim() !== '';
  return {
    name: nameOf(typeof name === 'string' && name.trim() !== '' ? name : basename(folder)),
    description: hasDescription ? description : '',
    origin: folder,
    author,
    isByNameOnly: isByNameOnly(parts?.fields),
    fault: hasDescription
      ? undefined
      : `Its ${SKILL_FILE} must begin with a name and a description, between two lines of ---.`,
    open: () => Promise.resolve({ body: parts?.body ?? '', files: filesOf(folder) }),
    read: (file) => Promise.try(() => ({ type: 'text', text: textOf(folder, file) })),
  };
}

/** Gives the function that lists them, the user's own first. A file is parsed again only when it has changed. */
export function localSkills(config: Config, userHome: string): () => Skill[] {
  const parsed = new Map<string, { stamp: string; skill: Skill }>();
  const ofProject = new WeakMap<object, Skill>();

  function own(folder: string): Skill {
    const stamp = stampOf(join(folder, SKILL_FILE));
    const known = parsed.get(folder);
    if (known?.stamp === stamp) return known.skill;
    let skill;
    try {
      skill = skillAt(folder, textOf(folder, SKILL_FILE), 'the user');
    } catch (error) {
      skill = { ...skillAt(folder, '', 'the user'), fault: messageOf(error) };
    }
    parsed.set(folder, { stamp, skill });
    return skill;
  }

  /** Only what was reviewed is given out. A change that is found on the way brings the review up. */
  function theirs(file: Snapshot['guidance'][number]): Skill {
    const { path, text, digests, trust } = file;
    const base = skillAt(path, text, 'the project');
    const checked = (name: string, digest: string | undefined) => {
      const now = textOf(path, name);
      if (digestOf(now) === digest) return now;
      config.reload();
      throw invalidSkill(`The skill ${base.name} has changed since the user reviewed it.`);
    };
    return {
      ...base,
      fault: trust === 'trusted' ? base.fault : UNAGREED[trust],
      isDistrusted: trust === 'new',
      async open(reading) {
        checked(SKILL_FILE, digestOf(text));
        return { ...(await base.open(reading)), files: [...digests.keys()] };
      },
      read: (name) => Promise.try(() => ({ type: 'text', text: checked(name, digests.get(name)) })),
    };
  }

  return () => {
    const users = userSkillFolders(config.home, userHome).flatMap(skillsIn).map(own);
    const projects = config.current.guidance.flatMap((file) => {
      if (file.kind !== 'skill') return [];
      if (!ofProject.has(file)) ofProject.set(file, theirs(file));
      return ofProject.get(file) ?? [];
    });
    // Installers link one folder into each program's own.
    const byPlace = Map.groupBy([...users, ...projects], ({ origin }) => realOrNothing(origin));
    return [...byPlace.values()].flatMap((same) => same.slice(0, 1));
  };
}
