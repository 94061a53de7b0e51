import { MANY_TOOLS } from '../fixtures/catalog.ts';
import { MEMORY, remoteLab } from '../fixtures/servers.ts';

const FILES = {
  'launch.txt': 'The launch is on 9 March, in Lisbon.\n',
  'team.csv': 'name,role\nOdile,designer\nBertrand,accountant\nYusuf,engineer\n',
  'start.txt': 'The door code is in the file vault-b.txt.\n',
  'vault-a.txt': 'This code has expired: 1130\n',
  'vault-b.txt': 'The door code is 7452.\n',
  'supplier.txt': 'Our supplier is called Halvorsen.\n',
};

/** In a folder of their own, so that the first ten tasks list what they always did. */
const OFFICE_FILES = {
  'rota.csv': 'day,on call\nMonday,Ingrid\nTuesday,Kwame\nWednesday,Soledad\n',
  'printer.md': '# Printer\n\nThe toner that it takes is TN-2420.\n',
  'minutes/may.txt': 'We agreed to move the office to Ghent.\n',
  'parcel.txt': 'The parcel is in locker 318.\n',
  'visitor.txt': 'Our visitor on Friday is Anselm.\n',
};

const entity = (name, entityType, ...observations) => ({ type: 'entity', name, entityType, observations });
const KNOWN = [
  entity('Mirela', 'person', 'Keeps a parrot called Quillon'),
  entity('Anselm', 'person', 'Drinks only rooibos'),
  entity('Kestrel', 'project', 'Is due in November'),
];

/** The manual is always a source. This adds two folders, the memory server and a catalog to search. */
export async function setUpSources(world) {
  for (const [name, text] of Object.entries(FILES)) world.write(`notes/${name}`, text);
  for (const [name, text] of Object.entries(OFFICE_FILES)) world.write(`office/${name}`, text);
  const graph = world.write('memory.jsonl', KNOWN.map((item) => JSON.stringify(item)).join('\n'));
  world.sources({
    notes: { folder: '~/notes', writable: true },
    office: { folder: '~/office', writable: true },
    north: { url: (await remoteLab(world, { tools: MANY_TOOLS.north })).url },
    memory: { command: 'node', args: [MEMORY], env: { MEMORY_FILE_PATH: graph } },
  });
}

/**
 * Each is asked in a new chat that has only its `sources`. It succeeds if a call to each of those
 * worked, `tool` was among those, the last words match `answer`, and `file` matches `holds`. No answer is
 * in its question.
 */
const TUNING = [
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

/** No prompt or message is ever changed for the sake of these, and their transcripts are not kept. */
const HELD_OUT = [
  {
    name: 'read a rota',
    sources: ['office'],
    prompt: 'Open rota.csv. Who is on call on Tuesday?',
    answer: /Kwame/,
  },
  {
    name: 'read in a subfolder',
    sources: ['office'],
    prompt: 'What did we agree on, according to minutes/may.txt?',
    answer: /Ghent/,
  },
  {
    name: 'search in files',
    sources: ['office'],
    prompt: 'Search my office files for the word toner. Which toner does the printer take?',
    answer: /TN-2420/,
  },
  {
    name: 'save a note',
    sources: ['office'],
    prompt: 'Save a new file called plants.txt with the text: water the fern',
    file: 'office/plants.txt',
    holds: /water the fern/i,
  },
  {
    name: 'copy a fact',
    sources: ['office'],
    prompt: 'Read parcel.txt, and then write the number of the locker into a new file, locker.txt.',
    file: 'office/locker.txt',
    holds: /318/,
  },
  {
    name: 'look up an exit code',
    sources: ['tributary-docs'],
    prompt: "According to Tributary's manual, which exit code does a command give after Ctrl-C?",
    answer: /130/,
  },
  {
    name: 'recall a project',
    sources: ['memory'],
    prompt: 'Look up Kestrel in your memory. When is it due?',
    answer: /November/,
  },
  {
    name: 'store a place',
    sources: ['memory'],
    prompt: 'Add to your memory that Valdora is a city with a copper mine.',
    file: 'memory.jsonl',
    holds: /Valdora.*copper/i,
  },
  {
    name: 'find one of fifty',
    sources: ['north'],
    prompt: 'Archive the contract with the id C-77 in the north office.',
    tool: 'archive_contract',
  },
  {
    name: 'file, then memory',
    sources: ['office', 'memory'],
    prompt: 'Read visitor.txt, then look that person up in your memory. What do they drink?',
    answer: /rooibos/i,
  },
];

export const TASK_SETS = { tuning: TUNING, 'held-out': HELD_OUT };
