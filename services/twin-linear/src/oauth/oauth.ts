import { createHash } from 'node:crypto';
import {
  DAY,
  defaultUser,
  Editor,
  everyRow,
  findNamed,
  rowsWith,
  type Input,
  type LinearWorld,
  type Rows,
} from '@twinmesh/linear';
import { escapeHtml, declarationsFor, Reply, sameSecret, VendorError } from '@twinmesh/twin';
import { z } from 'zod';
import type { LinearCall } from '../root-field.js';

const { operation } = declarationsFor<LinearWorld>();
const fields = z.record(z.string(), z.string());
type Fields = Readonly<Record<string, string | undefined>>;

function refuseUnless(condition: unknown, error: string, description: string): asserts condition {
  if (!condition)
    throw new VendorError(description, error === 'invalid_client' ? 401 : 400, {
      error,
      error_description: description,
    });
}

function appOf(world: LinearWorld, { client_id: clientId = '' }: Fields): Rows['OauthApp'] {
  const [app] = rowsWith(world, 'OauthApp', 'clientId', clientId);
  refuseUnless(app, 'invalid_client', 'The client_id is not known');
  return app;
}

function scopesOf(app: Rows['OauthApp'], { scope = 'read' }: Fields): string[] {
  const scopes = scope.split(/[ ,]+/).filter(Boolean);
  refuseUnless(
    scopes.every((name) => app.scopes.includes(name)),
    'invalid_scope',
    `The app's scopes are ${app.scopes.join(', ')}`,
  );
  return scopes;
}

function readAuthorization(
  world: LinearWorld,
  input: Fields,
): { app: Rows['OauthApp']; redirectUri: string; scopes: string[]; method: string } {
  const app = appOf(world, input);
  const { redirect_uri: redirectUri = '', code_challenge_method: method = 'plain' } = input;
  refuseUnless(
    app.redirectUris.includes(redirectUri) && URL.canParse(redirectUri),
    'invalid_request',
    'The redirect_uri is not registered',
  );
  refuseUnless(
    method === 'plain' || method === 'S256',
    'invalid_request',
    'The code_challenge_method must be plain or S256',
  );
  return { app, redirectUri, method, scopes: scopesOf(app, input) };
}

const authorize = operation({
  name: 'oauthAuthorize',
  rest: 'GET /oauth/authorize',
  input: fields,
  run(world, input) {
    const { app } = readAuthorization(world, input);
    const hidden = Object.entries(input).map(
      ([name, value]) => `<input type="hidden" name="${escapeHtml(name)}" value="${escapeHtml(value)}">`,
    );
    const buttons = everyRow(world, 'User').map(
      ({ id, name }) => `<button name="user_ref" value="${escapeHtml(id)}">${escapeHtml(name)}</button>`,
    );
    const page = `<!doctype html><title>Authorize</title><h1>Authorize ${escapeHtml(app.name)} as</h1><form method="post" action="authorize/callback">${[...hidden, ...buttons].join('\n')}</form>`;
    return new Reply(200, page, { 'content-type': 'text/html; charset=utf-8' });
  },
});

const approve = operation({
  name: 'oauthApprove',
  rest: 'POST /oauth/authorize/callback',
  input: fields,
  run(world, input) {
    const { app, ...request } = readAuthorization(world, input);
    const user = input.user_ref ? findNamed(world, 'User', input.user_ref) : defaultUser(world);
    refuseUnless(user, 'invalid_request', 'The user_ref is not known');
    const actor = input.actor === 'app' || input.actor === 'user' ? input.actor : app.actor;
    const userId = (actor === 'app' && app.appUserId) || user.id;
    const { id } = world._authorizationCodes.add({
      id: world.ids.text('code', 40),
      appId: app.id,
      userId,
      actor,
      challenge: input.code_challenge || null,
      ...request,
    });
    const location = new URL(request.redirectUri);
    location.searchParams.set('code', id);
    if (input.state) location.searchParams.set('state', input.state);
    return new Reply(302, undefined, { location: location.href });
  },
});

/** The row behind a token that this sandbox issued. */
function rowOf(call: LinearCall, token: string, uses: readonly string[]): Rows['Token'] | undefined {
  const [, subject] =
    /"sub":"([^"]+)"/.exec(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) ?? [];
  const [use = '', id = ''] =
    subject && sameSecret(token, call.issueToken(subject)) ? subject.split(':') : [];
  return uses.includes(use) ? call.world.tokens.get(id) : undefined;
}

function redeemCode(world: LinearWorld, app: Rows['OauthApp'], input: Fields, hasSecret: boolean): Input {
  const code = world._authorizationCodes.get(input.code ?? '');
  refuseUnless(
    code?.appId === app.id && code.redirectUri === input.redirect_uri,
    'invalid_grant',
    'The code is not valid for this client and redirect_uri',
  );
  refuseUnless(hasSecret || code.challenge, 'invalid_client', 'The client_secret is missing');
  const verifier = input.code_verifier ?? '';
  const proof = code.method === 'S256' ? createHash('sha256').update(verifier).digest('base64url') : verifier;
  refuseUnless(
    !code.challenge || proof === code.challenge,
    'invalid_grant',
    'The code_verifier does not match',
  );
  world._authorizationCodes.remove(code.id);
  return { type: 'oauth_access', userId: code.userId, actor: code.actor, scopes: code.scopes };
}

function grantFor(call: LinearCall, editor: Editor, app: Rows['OauthApp'], input: Fields): Input {
  const secret = input.client_secret;
  refuseUnless(
    secret === undefined || sameSecret(secret, app.clientSecret),
    'invalid_client',
    'The client_secret is wrong',
  );
  if (input.grant_type === 'authorization_code')
    return redeemCode(call.world, app, input, secret !== undefined);
  if (input.grant_type === 'client_credentials') {
    refuseUnless(secret, 'invalid_client', 'The client_secret is missing');
    return {
      type: 'client_credentials',
      actor: 'app',
      userId: app.appUserId ?? defaultUser(call.world).id,
      scopes: scopesOf(app, input),
    };
  }
  refuseUnless(
    input.grant_type === 'refresh_token',
    'unsupported_grant_type',
    'The grant_type is not supported',
  );
  const old = rowOf(call, input.refresh_token ?? '', ['refresh']);
  refuseUnless(old?.appId === app.id && !old.revokedAt, 'invalid_grant', 'The refresh_token is not valid');
  const { type, userId, actor, scopes } = editor.update('Token', old.id, { revokedAt: editor.now });
  return { type, userId, actor, scopes };
}

const token = operation({
  name: 'oauthToken',
  rest: 'POST /oauth/token',
  input: fields,
  run(world, input, call) {
    const editor = new Editor(world, null);
    const app = appOf(world, input);
    const { id, type, scopes } = editor.create('Token', {
      ...grantFor(call, editor, app, input),
      appId: app.id,
    });
    return {
      access_token: call.issueToken(`access:${id}:${call.wallTime + DAY}`),
      refresh_token: type === 'oauth_access' ? call.issueToken(`refresh:${id}`) : undefined,
      token_type: 'Bearer',
      expires_in: DAY / 1000,
      scope: scopes.join(' '),
    };
  },
});

const revoke = operation({
  name: 'oauthRevoke',
  rest: 'POST /oauth/revoke',
  input: fields,
  run(world, input, call) {
    const given =
      input.token ??
      input.access_token ??
      input.refresh_token ??
      (call.subject && call.issueToken(call.subject));
    refuseUnless(given, 'invalid_request', 'The token is missing');
    const row = rowOf(call, given, ['access', 'refresh']);
    const editor = new Editor(world, null);
    if (row) editor.update('Token', row.id, { revokedAt: row.revokedAt ?? editor.now });
    return { success: true };
  },
});

export const oauthOperations = [authorize, approve, token, revoke];
