import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';

export interface OperationFidelity {
  /** The vendor's name for the operation. */
  name: string;
  implemented: boolean;
  /** What its real answers were held against in this suite. */
  evidence?: 'recording' | 'schema' | 'neither';
  oracle?: string;
  result?: 'matches' | 'differs';
  differences?: string[];
}

export interface TwinFidelity {
  /** Every operation of the vendor's API, implemented or not. */
  operations: OperationFidelity[];
  tools: string[];
  recordings?: {
    source: string;
    exchanges: number;
    matched: number;
    mismatches: { exchange: string; reason: string }[];
  }[];
}

/** Holds the committed report against what this run measured. `UPDATE_FIDELITY=1` rewrites it. */
export function expectFidelityReport(twin, measured: TwinFidelity) {
  const file = `docs/fidelity/${twin}.json`;
  const operations = measured.operations.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const report = JSON.parse(
    JSON.stringify({ format: 1, twin, ...measured, tools: measured.tools.toSorted(), operations }),
  );
  if (process.env.UPDATE_FIDELITY) {
    mkdirSync('docs/fidelity', { recursive: true });
    writeFileSync(file, JSON.stringify(report));
  }
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual(report);
}
