import { Secrets } from '../secrets/secrets.js';
import { CredentialSwap } from './credentials.js';

it('swaps a short token in the parts of a batch, and in no other body', () => {
  const body = Buffer.from('GET /x\nauthorization: Bearer test\n');
  const world = undefined;
  const swap = new CredentialSwap('run_1', 'own', new Secrets([], async () => ''));
  const sent = (path) => swap.apply(world, { path, authorization: 'Bearer test', body }).body.toString();

  expect(sent('/batch/gmail/v1')).toBe('GET /x\nauthorization: Bearer own\n');
  expect(sent('/upload')).toBe(body.toString());
});
