/** How many characters of a source's notes the model is sent, and of all sources' together. */
export const NOTE_LIMITS = { guide: 6000, instructions: 2000, all: 16_000 };

/** How many characters of standing instructions the model is sent, the user's and the project's together. */
export const MAX_STANDING_LENGTH = 32_000;

const MB = 1024 * 1024;

/** What one script may use. */
export const SCRIPT_LIMITS = {
  codeLength: 1_000_000,
  memoryBytes: 128 * MB,
  computeMs: 10_000,
  calls: 1000,
  /** Its value and its logs together. */
  outputBytes: 16 * MB,
  /** The arguments of all of its calls together. */
  argumentBytes: 64 * MB,
  /** How deep its value and its arguments may be nested. */
  depth: 100,
};

/** How many characters of a result stand in the chat's own events. A longer one is stored beside them. */
export const KEPT_LENGTH = { head: 40_000, tail: 10_000 };

/** Of a file, a resource or a prompt. */
export const MAX_ATTACHMENT_MB = 20;
export const MAX_ATTACHMENTS = 20;

/** Of a PDF that is sent as it is. Claude takes no more pages in a request, and Gemini no more bytes. */
export const SCAN_LIMITS = { pages: 100, mb: 13 };

/** A server's list is asked for no further page once it is this large. */
export const MAX_LIST_MB = 20;

/** How long a deleted chat can be had back. */
export const UNDO_MS = 10_000;

/** How many calls Activity keeps. */
export const MAX_ACTIVITY = 100_000;

/** How many of a source's messages are kept. */
export const MAX_TRAFFIC = 500;

/** How long a source that sleeps may go unused. */
export const DEFAULT_IDLE_TIMEOUT_MS = 600_000;
