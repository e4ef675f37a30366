import { networkInterfaces } from 'node:os';

/** These tests name real hosts and mount file systems, so they run nowhere but under scripts/isolated.sh. */
export function requireIsolation() {
  if (Object.keys(networkInterfaces()).join() !== 'lo')
    throw new Error('This machine has a network. Run these tests with "npm run test:intercept".');
}
