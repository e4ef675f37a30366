import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import * as os from 'node:os';
import { text } from 'node:stream/consumers';
import { MongoClient, MongoServerError } from 'mongodb';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const SECRET_NAME = 'twinmesh';
/** MongoDB's codes for "needs authentication" and "the user exists". */
const ALREADY_PROVISIONED = [13, 51003];

/** Starts with a letter, since NATS reads a password that starts with a digit as a number. */
const random = (): string => `k${randomBytes(24).toString('hex')}`;

/** Fresh secrets for a mesh whose servers go by the names `nats` and `mongo`. */
export function generateSecrets(): Record<string, string> {
  const natsPassword = random();
  return {
    TWINMESH_SECRET: random(),
    TWINMESH_OPERATOR_KEY: `tmk_${random()}`,
    TWINMESH_MONGO_URL: `mongodb://twinmesh:${random()}@mongo:27017/?authSource=admin`,
    TWINMESH_NATS_URL: `nats://twinmesh:${natsPassword}@nats:4222`,
    NATS_PASSWORD: natsPassword,
  };
}

/** From inside a pod. Gives false if the Secret is there already, which is then left alone. */
export function createKubernetesSecret(): Promise<boolean> {
  const read = (name: string): string => readFileSync(`${ACCOUNT}/${name}`, 'utf8');
  const options = {
    host: process.env.KUBERNETES_SERVICE_HOST,
    port: process.env.KUBERNETES_SERVICE_PORT,
    method: 'POST',
    path: `/api/v1/namespaces/${read('namespace')}/secrets`,
    ca: read('ca.crt'),
    headers: { authorization: `Bearer ${read('token')}`, 'content-type': 'application/json' },
  };
  return new Promise((resolve, reject) => {
    request(options, async (response) => {
      const [status, answer] = [response.statusCode, await text(response)];
      if (status === 201 || status === 409) resolve(status === 201);
      else reject(new Error(`The API server refused to create the Secret (HTTP ${status}): ${answer}`));
    })
      .on('error', reject)
      .end(
        JSON.stringify({
          apiVersion: 'v1',
          kind: 'Secret',
          metadata: { name: SECRET_NAME },
          stringData: generateSecrets(),
        }),
      );
  });
}

/** A MongoDB with no user yet lets its own loopback create the first one. Gives false if it has one. */
export async function createMongoUser(url: string): Promise<boolean> {
  const { username, password, port } = new URL(url);
  const client = new MongoClient(`mongodb://127.0.0.1:${port || 27017}`, {
    serverSelectionTimeoutMS: 300_000,
    heartbeatFrequencyMS: 500,
    runtimeAdapters: { os },
  });
  try {
    const user = {
      createUser: decodeURIComponent(username),
      pwd: decodeURIComponent(password),
      roles: ['root'],
    };
    await client.db('admin').command({ ...user, writeConcern: { j: true } });
    return true;
  } catch (error) {
    if (error instanceof MongoServerError && ALREADY_PROVISIONED.includes(Number(error.code))) return false;
    throw error;
  } finally {
    await client.close();
  }
}
