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

function appOf(world: LinearWorld, { client_id: clientId }: Fields): Rows['OauthApp'] {
  refuseUnless(clientId, 'invalid_client', 'The client_id field is missing');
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

/** Ends the subject of a refresh token that PKCE did not make: Linear refreshes it only with the app's secret. */
const CONFIDENTIAL = 'confidential';

interface Grant {
  readonly row: Input;
  readonly isConfidential?: boolean;
}

/** The row behind a token that this sandbox issued. */
function readIssued(
  call: LinearCall,
  token: string,
  uses: readonly string[],
): { row?: Rows['Token']; isConfidential: boolean } {
  const [, subject] =
    /"sub":"([^"]+)"/.exec(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) ?? [];
  const [use = '', id = '', mark] =
    subject && sameSecret(token, call.issueToken(subject)) ? subject.split(':') : [];
  return {
    row: uses.includes(use) ? call.world.tokens.get(id) : undefined,
    isConfidential: mark === CONFIDENTIAL,
  };
}

function redeemCode(world: LinearWorld, app: Rows['OauthApp'], input: Fields, hasSecret: boolean): Grant {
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
  return {
    row: { type: 'oauth_access', userId: code.userId, actor: code.actor, scopes: code.scopes },
    isConfidential: !code.challenge,
  };
}

function grantFor(call: LinearCall, editor: Editor, app: Rows['OauthApp'], input: Fields): Grant {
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
    const userId = app.appUserId ?? defaultUser(call.world).id;
    return { row: { type: 'client_credentials', actor: 'app', userId, scopes: scopesOf(app, input) } };
  }
  refuseUnless(
    input.grant_type === 'refresh_token',
    'unsupported_grant_type',
    'The grant_type is not supported',
  );
  const { row: old, isConfidential } = readIssued(call, input.refresh_token ?? '', ['refresh']);
  refuseUnless(old?.appId === app.id && !old.revokedAt, 'invalid_grant', 'The refresh_token is not valid');
  refuseUnless(secret || !isConfidential, 'invalid_client', 'The client_secret is missing');
  const { type, userId, actor, scopes } = editor.update('Token', old.id, { revokedAt: editor.now });
  return { row: { type, userId, actor, scopes }, isConfidential };
}

const token = operation({
  name: 'oauthToken',
  rest: 'POST /oauth/token',
  input: fields,
  run(world, input, call) {
    const editor = new Editor(world, null);
    const app = appOf(world, input);
    const { row, isConfidential } = grantFor(call, editor, app, input);
    const { id, type, scopes } = editor.create('Token', { ...row, appId: app.id });
    const lifetime = type === 'client_credentials' ? 30 * DAY : DAY;
    const refresh = isConfidential ? `refresh:${id}:${CONFIDENTIAL}` : `refresh:${id}`;
    return {
      access_token: call.issueToken(`access:${id}:${call.wallTime + lifetime}`),
      refresh_token: type === 'oauth_access' ? call.issueToken(refresh) : undefined,
      token_type: 'Bearer',
      expires_in: lifetime / 1000,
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
    const { row } = readIssued(call, given, ['access', 'refresh']);
    const editor = new Editor(world, null);
    if (row) editor.update('Token', row.id, { revokedAt: row.revokedAt ?? editor.now });
    return { success: true };
  },
});

export const oauthOperations = [authorize, approve, token, revoke];
