import { expect, test } from 'vitest';
import { Matrix } from './matrix.ts';

test.for([0, 1, 4, 7])('multiplies vectors of %i numbers', (length) => {
  const counting = (from) => Float32Array.from({ length }, (_, at) => from + at);
  const rows = [counting(1), counting(-3), counting(10)];
  const products = rows.map((row) => row.reduce((sum, value, at) => sum + value * (2 + at), 0));
  expect([...new Matrix(rows).times(counting(2))]).toEqual(products);
  expect(new Matrix([]).times(counting(2))).toHaveLength(0);
});
