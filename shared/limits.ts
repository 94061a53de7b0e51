/** How many characters of a source's notes the model is sent, and of all sources' together. */
export const NOTE_LIMITS = { guide: 6000, instructions: 2000, all: 16_000 };
