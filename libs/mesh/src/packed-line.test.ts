import { packLine, unpackLine } from './packed-line.js';

const lineOf = (characters) => Buffer.from(JSON.stringify({ body: 'é'.repeat(characters) }));

describe('a packed tape line', () => {
  it('is smaller than a long line, and gives its bytes back', () => {
    const line = lineOf(50_000);
    const packed = packLine(line);

    expect(packed.length).toBeLessThan(line.length / 10);
    expect(unpackLine(packed).equals(line)).toBe(true);
  });

  it.each([10, 2_000_000])('is the line itself at %d characters', (characters) => {
    const line = lineOf(characters);

    expect(packLine(line) === line).toBe(true);
    expect(unpackLine(line) === line).toBe(true);
  });
});
