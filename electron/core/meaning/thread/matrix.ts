/** Vectors of one length, side by side in memory, so that one pass compares a query with all of them. */
export class Matrix {
  readonly #rows: number;
  /** A multiple of four. Shorter vectors end in zeros. */
  readonly #width: number;
  readonly #cells: Float32Array;

  constructor(vectors: readonly Float32Array[]) {
    this.#rows = vectors.length;
    this.#width = 4 * Math.ceil((vectors[0]?.length ?? 0) / 4);
    this.#cells = new Float32Array(this.#rows * this.#width);
    vectors.forEach((vector, row) => this.#cells.set(vector, row * this.#width));
  }

  /** The dot product with each row. */
  times(vector: Float32Array): Float32Array {
    const [cells, width] = [this.#cells, this.#width];
    const wanted = Float32Array.from({ length: width }, (_, at) => vector[at] ?? 0);
    const products = new Float32Array(this.#rows);
    for (let row = 0, cell = 0; row < products.length; row++) {
      let sum = 0;
      // Only one addition in four waits for the one before it.
      for (let at = 0; at < width; at += 4, cell += 4)
        sum +=
          (cells[cell] ?? 0) * (wanted[at] ?? 0) +
          (cells[cell + 1] ?? 0) * (wanted[at + 1] ?? 0) +
          (cells[cell + 2] ?? 0) * (wanted[at + 2] ?? 0) +
          (cells[cell + 3] ?? 0) * (wanted[at + 3] ?? 0);
      products[row] = sum;
    }
    return products;
  }
}
