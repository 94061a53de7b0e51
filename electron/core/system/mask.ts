/** Anything shorter turns up in ordinary text by chance. */
const MIN_LENGTH = 6;
const MAX_SECRETS = 200;

/** Knows a source's secrets, and hides them in whatever its server says. */
export class Mask {
  readonly #secrets = new Set<string>();

  add(secret: string | undefined): void {
    // Output is read by the line, and a server may echo a secret as JSON or inside a URL.
    const forms = (secret ?? '')
      .split(/\r?\n/)
      .filter((line) => line.length >= MIN_LENGTH)
      .flatMap((line) => [line, JSON.stringify(line).slice(1, -1), encodeURIComponent(line.toWellFormed())]);
    for (const form of forms) {
      this.#secrets.delete(form);
      this.#secrets.add(form);
    }
    for (const oldest of this.#secrets) {
      if (this.#secrets.size <= MAX_SECRETS) break;
      this.#secrets.delete(oldest);
    }
  }

  readonly hide = (text: string): string =>
    [...this.#secrets]
      .filter((secret) => text.includes(secret))
      .sort((a, b) => b.length - a.length)
      .reduce((hidden, secret) => hidden.replaceAll(secret, '[hidden]'), text);
}
