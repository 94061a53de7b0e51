import { MEMORY } from '../fixtures/servers.ts';

const FILES = {
  'launch.txt': 'The launch is on 9 March, in Lisbon.\n',
  'team.csv': 'name,role\nOdile,designer\nBertrand,accountant\nYusuf,engineer\n',
  'start.txt': 'The door code is in the file vault-b.txt.\n',
  'vault-a.txt': 'This code has expired: 1130\n',
  'vault-b.txt': 'The door code is 7452.\n',
  'supplier.txt': 'Our supplier is called Halvorsen.\n',
};

const entity = (name, entityType, ...observations) => ({ type: 'entity', name, entityType, observations });
const KNOWN = [entity('Mirela', 'person', 'Keeps a parrot called Quillon')];

/** The manual is always a source. This adds a folder and the memory server. */
export function setUpSources(world) {
  for (const [name, text] of Object.entries(FILES)) world.write(`notes/${name}`, text);
  const graph = world.write('memory.jsonl', KNOWN.map((item) => JSON.stringify(item)).join('\n'));
  world.sources({
    notes: { folder: '~/notes', writable: true },
    memory: { command: 'node', args: [MEMORY], env: { MEMORY_FILE_PATH: graph } },
  });
}

/**
 * Each is asked in a new chat that has only its `sources`. It succeeds if a call to each of those
 * worked, the last words match `answer`, and `file` matches `holds`. No answer is in its question.
 */
export const TASKS = [
  {
    name: 'read a file',
    sources: ['notes'],
    prompt: 'Read the file launch.txt. In which city is the launch?',
    answer: /Lisbon/,
  },
  {
    name: 'read a table',
    sources: ['notes'],
    prompt: 'According to the file team.csv, who is the accountant?',
    answer: /Bertrand/,
  },
  {
    name: 'list a folder',
    sources: ['notes'],
    prompt: 'Which files are in my notes folder?',
    answer: /supplier\.txt/,
  },
  {
    name: 'write a file',
    sources: ['notes'],
    prompt: 'Write a file todo.txt that says: buy oat milk',
    file: 'notes/todo.txt',
    holds: /buy oat milk/i,
  },
  {
    name: 'chain two reads',
    sources: ['notes'],
    prompt: 'Read start.txt, then read the file that it names, and tell me the door code.',
    answer: /7452/,
  },
  {
    name: 'search the manual',
    sources: ['tributary-docs'],
    prompt: "Search Tributary's manual: in which database file are chats stored?",
    answer: /tributary\.db/,
  },
  {
    name: 'look up a variable',
    sources: ['tributary-docs'],
    prompt: "Look in Tributary's manual: which variable moves its home folder?",
    answer: /TRIBUTARY_HOME/,
  },
  {
    name: 'store a fact',
    sources: ['memory'],
    prompt: 'Store this in your memory: Tobias is a person who plays the oboe.',
    file: 'memory.jsonl',
    holds: /Tobias.*oboe/i,
  },
  {
    name: 'recall a fact',
    sources: ['memory'],
    prompt: "Search your memory for Mirela. What is her parrot's name?",
    answer: /Quillon/,
  },
  {
    name: 'chain two sources',
    sources: ['notes', 'memory'],
    prompt: "Read the file supplier.txt, and then store the supplier's name in your memory.",
    file: 'memory.jsonl',
    holds: /Halvorsen/,
  },
];
