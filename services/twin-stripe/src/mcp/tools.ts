import { stripeError, type StripeWorld } from '@twinmesh/stripe';
import { declarationsFor, unsupported, type Tool } from '@twinmesh/twin';
import { z } from 'zod';
import { accountId } from '../account/account.operations.js';
import type { StripeCall, StripeOperation } from '../api/declare.js';
import * as p from '../api/params.js';
import { refuseUnimplemented } from '../api/requests.js';
import { apiOperations, operationCalled } from '../operations.js';
import { refundFields } from '../refunds/refund.js';

const { tool } = declarationsFor<StripeWorld>();

/** Pome's tools that take what their REST operation takes. */
const PLAIN_TOOLS =
  'attach_payment_method cancel_payment_intent confirm_payment_intent create_customer create_payment_intent create_payment_method delete_customer detach_payment_method list_balance_transactions list_charges list_customers list_events list_payment_intents list_refunds retrieve_balance retrieve_charge retrieve_customer retrieve_event retrieve_payment_intent retrieve_payment_method retrieve_refund simulate_crypto_deposit update_customer update_payment_intent'.split(
    ' ',
  );

export const withTool = (operation: StripeOperation): StripeOperation =>
  Object.assign(operation, { mcp: operation.aliases?.find((alias) => PLAIN_TOOLS.includes(alias)) });

const context = { stripe_context: z.string().optional(), livemode: z.boolean().optional() };
const approval = { human_confirmation: p.anyHash.optional() };
const apiCall = { stripe_api_operation_id: z.string(), parameters: p.anyHash, ...context };

function assertContext(
  { world }: StripeCall,
  { stripe_context, livemode }: z.output<z.ZodObject<typeof context>>,
): void {
  if (livemode) throw stripeError('This account is a sandbox: pass livemode false.', { param: 'livemode' });
  if (stripe_context && !world.accounts.has(stripe_context)) {
    throw stripeError(`No such account: '${stripe_context}'. Call list_available_accounts_or_orgs.`, {
      code: 'resource_missing',
      param: 'stripe_context',
    });
  }
}

function operationWithId(id: string): StripeOperation {
  const operation = apiOperations.find(({ name }) => name === id);
  if (!operation) throw unsupported(`the operation ${id}`);
  return operation;
}

const placeholdersOf = ({ rest }: StripeOperation): string[] =>
  [...rest.matchAll(/:(\w+)/g)].map(([, name = '']) => name);
const PATH_FIELDS = ['id', 'child'];

function summaryOf({ name, rest, description }: StripeOperation): object {
  const [method, path] = rest.replace(/:(\w+)/g, '{$1}').split(' ');
  return { stripe_api_operation_id: name, method, path, summary: description };
}

function callApi(reads: boolean, input: z.output<z.ZodObject<typeof apiCall>>, call: StripeCall): unknown {
  assertContext(call, input);
  const operation = operationWithId(input.stripe_api_operation_id);
  if (operation.rest.startsWith('GET') !== reads) {
    throw stripeError(`${operation.name} needs the tool ${reads ? 'stripe_api_write' : 'stripe_api_read'}.`, {
      param: 'stripe_api_operation_id',
    });
  }
  const placeholders = placeholdersOf(operation);
  const parameters = Object.entries(input.parameters).map(([name, value]) => [
    PATH_FIELDS[placeholders.indexOf(name)] ?? name,
    value === '' ? null : value,
  ]);
  refuseUnimplemented(operation.name, input.parameters);
  return call.perform(operation, Object.fromEntries(parameters));
}

const stems = (text: string): string[] =>
  text
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean)
    .map((word) => word.replace(/s$/, ''));

function searchOperations(intent: string, resource: string): StripeOperation[] {
  const overlap = (text: string, known: string[]): number =>
    stems(text).filter((word) => known.includes(word)).length;
  return apiOperations
    .map((operation) => {
      const known = [...new Set(stems(operation.description ?? ''))];
      const onResource = overlap(resource, known);
      return { operation, score: onResource && 2 * onResource + overlap(intent, known) - known.length / 100 };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ operation }) => operation);
}

/** A tool of Stripe's server that needs Stripe's own content or Dashboard. */
const lacking = (name: string, what: string, shape: z.ZodRawShape): Tool<StripeWorld> =>
  tool({
    name,
    description: `Not available in this sandbox: ${what}.`,
    input: z.object(shape),
    run(_input, call) {
      call.markUnsupported();
      throw unsupported(what);
    },
  });

export const tools: readonly Tool<StripeWorld>[] = [
  tool({
    name: 'create_refund',
    description: 'Refund a payment, named by its PaymentIntent or its charge, in full or in part.',
    input: z.strictObject({ ...refundFields, ...approval, ...context }),
    run({ human_confirmation, stripe_context, livemode, ...refund }, call) {
      assertContext(call, { stripe_context, livemode });
      return call.perform(operationCalled('create_refund'), refund);
    },
  }),
  tool({
    name: 'list_customer_payment_methods',
    description: "List a customer's payment methods.",
    input: z.strictObject({ customer: p.string, type: p.id, ...p.paging }),
    run: ({ customer, ...filters }, call) =>
      call.perform(operationCalled('list_customer_payment_methods'), { id: customer, ...filters }),
  }),
  tool({
    name: 'list_available_accounts_or_orgs',
    description:
      'List the accounts in this session, with the stripe_context and livemode that other tools take.',
    input: z.object({}),
    run: (_input, { world }) => ({
      accounts: [{ stripe_context: accountId(world), livemode: false, name: 'Sandbox' }],
    }),
  }),
  tool({
    name: 'get_stripe_account_info',
    description: 'Get the Stripe account.',
    input: z.object(context),
    run(input, call) {
      assertContext(call, input);
      return call.perform(operationCalled('retrieve_account'), {});
    },
  }),
  tool({
    name: 'stripe_api_search',
    description: 'Find API operations by an intent, such as "create", and a resource, such as "customer".',
    input: z.object({
      intent: z.string().max(1000),
      resource: z.string().max(1000),
      limit: z.int().min(1).max(20).default(5),
      ...context,
    }),
    run: ({ intent, resource, limit }) => ({
      operations: searchOperations(intent, resource).slice(0, limit).map(summaryOf),
    }),
  }),
  tool({
    name: 'stripe_api_details',
    description: 'Get the parameters of an API operation.',
    input: z.object({ stripe_api_operation_id: z.string(), ...context }),
    run({ stripe_api_operation_id }) {
      const operation = operationWithId(stripe_api_operation_id);
      const named = (field: string): string => placeholdersOf(operation)[PATH_FIELDS.indexOf(field)] ?? field;
      const { properties = {}, required = [] } = z.toJSONSchema(operation.input, {
        io: 'input',
        unrepresentable: 'any',
      });
      const parameters = Object.fromEntries(
        Object.entries(properties).map(([field, schema]) => [named(field), schema]),
      );
      return { ...summaryOf(operation), parameters, required: required.map(named) };
    },
  }),
  tool({
    name: 'stripe_api_read',
    description: 'Call a GET operation by its id, with its path and query parameters.',
    input: z.object(apiCall),
    run: (input, call) => callApi(true, input, call),
  }),
  tool({
    name: 'stripe_api_write',
    description: 'Call a POST or DELETE operation by its id, with its path and body parameters.',
    input: z.object({ ...apiCall, ...approval }),
    run: (input, call) => callApi(false, input, call),
  }),
  tool({
    name: 'send_stripe_mcp_feedback',
    description: "Leave feedback on these tools. It stays in the sandbox's record.",
    input: z.object({
      sentiment: z.enum(['positive', 'negative', 'neutral']),
      quote: z.string().min(1).max(1000),
      context: z.string().min(1),
      tool_name: z.string().optional(),
      source: z.enum(['user', 'agent']),
    }),
    run: () => 'The feedback is on the record of this sandbox. It was not sent to Stripe.',
  }),
  lacking('search_stripe_documentation', "search of Stripe's documentation", {
    question: z.string(),
    language: z.string().optional(),
    search_only_api_ref: z.boolean().optional(),
  }),
  lacking('stripe_implementation_planner', "Stripe's integration planner", {
    message: z.string(),
    guide_id: z.string().optional(),
    accept: z.boolean().optional(),
    ...context,
  }),
  lacking('manage_stripe_accounts', 'the Stripe Dashboard', {}),
];
