// The released tests that no longer pass, by name, and why each breaks no promise.

const ADDED_FIELD =
  'It forbids new fields in the JSON. `chatId` and `text` are as they were, and `usage` is new.';
const TWO_VERSIONS =
  "It goes on using a home with the released code after today's command has migrated that home's database.";
const PIPED_INPUT =
  'It pins all of stderr, which is for people. It also gives `ask` a pipe as its input, which now earns a hint there.';

export const OUTDATED = {
  'prints only the answer, refuses what needs approval, and can continue': ADDED_FIELD,

  'are not shared with a run in another process, and go on after that one is killed': TWO_VERSIONS,
  'keep the model on the accepted wording, until another process accepts the change': TWO_VERSIONS,
  'a window and several commands write to one home at once': TWO_VERSIONS,

  'answers on the command line, and does not outlive a command that is killed': PIPED_INPUT,
  'a full disk is named at the start, and damages nothing': PIPED_INPUT,
  'a disk that fills up is named during an answer': PIPED_INPUT,
  'a disk that fills up is named during a call, which is then not run': PIPED_INPUT,
  'a read-only home is named by a command and by the window, and damages nothing': PIPED_INPUT,
};
