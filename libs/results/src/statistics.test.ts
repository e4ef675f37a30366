import { exactTest, holm, passAtK, passHatK, wilson } from './statistics.js';
import { fitted } from './step-summary.js';

const of = (passed, trials) => ({ passed, trials });

it('gives pass^k and pass@k for three of four', () => {
  expect(passHatK(of(3, 4))).toEqual({ 1: 0.75, 2: 0.5, 3: 0.25, 4: 0 });
  expect(passAtK(of(3, 4))).toEqual({ 1: 0.75, 2: 1, 3: 1, 4: 1 });
});

it("gives Wilson's interval, also at the ends", () => {
  expect(wilson(of(8, 10))).toEqual([expect.closeTo(0.4902, 4), expect.closeTo(0.9433, 4)]);
  expect(wilson(of(0, 10))).toEqual([0, expect.closeTo(0.2775, 4)]);
});

it("gives Fisher's p for the tea tasting, and for many trials", () => {
  expect(exactTest([[of(3, 4), of(1, 4)]])).toEqual({
    worse: expect.closeTo(17 / 70, 9),
    better: expect.closeTo(69 / 70, 9),
  });
  expect(exactTest([[of(5000, 10_000), of(5000, 10_000)]]).worse).toBeCloseTo(0.5056, 3);
});

it('adds up small drops over tasks, and is not fooled by an easy task run more often', () => {
  expect(exactTest(Array(5).fill([of(1, 1), of(0, 1)])).worse).toBe(1 / 32);
  expect(
    exactTest([
      [of(50, 50), of(2, 2)],
      [of(0, 2), of(0, 50)],
    ]).worse,
  ).toBe(1);
});

it("corrects by Holm's method", () => {
  expect(holm([0.04, 0.01, 0.03])).toEqual([0.06, 0.03, 0.06]);
});

it('cuts a step summary at a line, within its bytes', () => {
  const cut = fitted('- é\n'.repeat(100), 200);
  expect(Buffer.byteLength(cut)).toBeLessThanOrEqual(200);
  expect(cut).toMatch(/^(- é\n)+\nThe rest is left out/);
});
