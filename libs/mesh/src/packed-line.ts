import { constants, gunzipSync, gzipSync } from 'node:zlib';

/** Below this, compressing costs more than NATS and MongoDB save. */
const SMALLEST_BYTES = 16_000;
/** Above this, compressing would hold up the replica's other calls. */
const LARGEST_BYTES = 2_000_000;
const GZIP_FIRST_BYTE = 0x1f;

/** A tape line as the stream and MongoDB hold it: as it is, or in gzip. */
export const packLine = (line: Buffer): Buffer =>
  line.length < SMALLEST_BYTES || line.length > LARGEST_BYTES
    ? line
    : gzipSync(line, { level: constants.Z_BEST_SPEED });

/** A line is a JSON object, so its first byte tells the two apart. */
export const unpackLine = (packed: Buffer): Buffer =>
  packed[0] === GZIP_FIRST_BYTE ? gunzipSync(packed) : packed;
