import type { Details } from '../rows/fields.js';
import type { PaymentMethod, StripeWorld } from '../schema.js';
import { DAY } from '../store.js';
import { API_VERSION, nulls, type ApiObject, type Presenter } from './shared.js';

const ADDRESS = nulls('city country line1 line2 postal_code state');
const BILLING = nulls('email name phone tax_id');
const CHECKS = { address_line1_check: null, address_postal_code_check: null, cvc_check: 'pass' };

const address = (given: unknown): ApiObject => ({ ...ADDRESS, ...(given as Details | null) });
const billingDetails = (given: Details | null): ApiObject => ({
  ...BILLING,
  ...given,
  address: address(given?.address),
});
const shipping = (given: Details | null): ApiObject | null =>
  given && { phone: null, ...given, address: address(given.address) };

const CUSTOMER = nulls('customer_account discount test_clock');

export const customers: Presenter<'customers'> = ({ deleted, ...row }) =>
  deleted
    ? { id: row.id, deleted }
    : {
        ...row,
        ...CUSTOMER,
        livemode: false,
        address: row.address && address(row.address),
        shipping: shipping(row.shipping),
        invoice_settings: { custom_fields: null, rendering_options: null, ...row.invoice_settings },
      };

const cardOf = (card: PaymentMethod['card']): ApiObject => ({
  ...card,
  checks: CHECKS,
  country: 'US',
  funding: 'credit',
  regulated_status: 'unregulated',
  wallet: null,
});

export const payment_methods: Presenter<'payment_methods'> = ({ card, behaviour, spent, ...row }) => ({
  ...row,
  livemode: false,
  customer_account: null,
  billing_details: billingDetails(row.billing_details),
  [row.type]: card
    ? {
        ...cardOf(card),
        display_brand: card.brand,
        generated_from: null,
        networks: { available: [card.brand], preferred: null },
        three_d_secure_usage: { supported: true },
      }
    : {},
});

const CHARGED_CARD = nulls(
  'amount_authorized authorization_code installments mandate network_transaction_id three_d_secure transaction_link_id',
);

/** A charge's `payment_method_details`. */
export const chargedMethod = ({ type, card }: Pick<PaymentMethod, 'type' | 'card'>): ApiObject => ({
  type,
  [type]: card ? { ...cardOf(card), ...CHARGED_CARD, network: card.brand } : {},
});

const INTENT = nulls(
  'allowed_payment_method_types application customer_account excluded_payment_method_types managed_payments on_behalf_of payment_method_configuration_details',
);
const PAYMENT_INTENT = {
  ...INTENT,
  ...nulls('application_fee_amount processing review source transfer_data'),
  amount_details: { tip: {} },
};
const SETUP_INTENT = { ...INTENT, ...nulls('flow_directions latest_attempt mandate single_use_mandate') };

// The most requested object. Object.assign keeps V8 on its fast path here, where spreading is several times slower.
export const payment_intents: Presenter<'payment_intents'> = (row) =>
  Object.assign({}, row, PAYMENT_INTENT, {
    due_at: undefined,
    invoice: undefined,
    livemode: false,
    shipping: shipping(row.shipping),
    payment_method_options: row.payment_method_options ?? {},
    payment_details: row.invoice ? { customer_reference: null, order_reference: row.invoice } : undefined,
  });

export const setup_intents: Presenter<'setup_intents'> = (row) => ({
  ...row,
  ...SETUP_INTENT,
  livemode: false,
  payment_method_options: row.payment_method_options ?? {},
});

const CHARGE = nulls(
  'application application_fee application_fee_amount calculated_statement_descriptor destination failure_balance_transaction on_behalf_of order receipt_number review source source_transfer transfer_data',
);
const OUTCOME = { ...nulls('advice_code network_advice_code network_decline_code'), risk_level: 'normal' };
const APPROVED = {
  network_status: 'approved_by_network',
  seller_message: 'Payment complete.',
  type: 'authorized',
};
const DECLINED = {
  network_status: 'declined_by_network',
  seller_message: 'The bank did not return any further details with this decline.',
  type: 'issuer_declined',
};

export const charges: Presenter<'charges'> = ({ decline_code, ...row }) => ({
  ...row,
  ...CHARGE,
  livemode: false,
  radar_options: {},
  fraud_details: row.fraud_details ?? {},
  billing_details: billingDetails(row.billing_details),
  shipping: shipping(row.shipping),
  disputed: row.dispute !== null,
  paid: row.status === 'succeeded',
  refunded: row.amount_refunded > 0 && row.amount_refunded >= row.amount_captured,
  outcome: { ...OUTCOME, ...(row.status === 'failed' ? DECLINED : APPROVED), reason: decline_code },
  receipt_url: row.status === 'succeeded' ? `https://pay.stripe.com/receipts/payment/${row.id}` : null,
});

const REFUND = nulls('customer_account receipt_number source_transfer_reversal transfer_reversal');

export const refunds: Presenter<'refunds'> = (row, world) => {
  const { customer, payment_method, payment_method_details } = world.charges.require(row.charge);
  const type = String(payment_method_details?.type ?? 'card');
  return {
    ...row,
    ...REFUND,
    customer,
    payment_method,
    destination_details: { type, [type]: type === 'card' ? { type: 'refund' } : {} },
  };
};

export const EVIDENCE = nulls(
  'access_activity_log billing_address cancellation_policy cancellation_policy_disclosure cancellation_rebuttal customer_communication customer_email_address customer_name customer_purchase_ip customer_signature duplicate_charge_documentation duplicate_charge_explanation duplicate_charge_id product_description receipt refund_policy refund_policy_disclosure refund_refusal_explanation service_date service_documentation shipping_address shipping_carrier shipping_date shipping_documentation shipping_tracking_number uncategorized_file uncategorized_text',
);

export const balance_transactions: Presenter<'balance_transactions'> = ({ seq, ...row }) => ({
  ...row,
  object: 'balance_transaction',
  balance_type: 'payments',
  exchange_rate: null,
  reporting_category: row.type === 'adjustment' ? (row.source ? 'dispute' : 'other_adjustment') : row.type,
  fee_details: row.fee
    ? [
        {
          amount: row.fee,
          application: null,
          currency: row.currency,
          description: 'Stripe processing fees',
          type: 'stripe_fee',
        },
      ]
    : [],
});

export const disputes: Presenter<'disputes'> = ({ submission_count, ...row }, world) => {
  const isInquiry = row.status.startsWith('warning_');
  return {
    ...row,
    livemode: false,
    enhanced_eligibility_types: [],
    is_charge_refundable: isInquiry || row.status === 'won',
    balance_transactions: row.balance_transactions.map((id) =>
      balance_transactions(world.balance_transactions.require(id), world),
    ),
    evidence: { ...EVIDENCE, enhanced_evidence: {}, ...row.evidence },
    evidence_details: {
      due_by: row.created + 9 * DAY,
      enhanced_eligibility: {},
      has_evidence: row.evidence !== null,
      past_due: false,
      submission_count,
    },
    payment_method_details: {
      type: 'card',
      card: {
        brand: 'visa',
        network: 'visa',
        case_type: isInquiry ? 'inquiry' : 'chargeback',
        network_reason_code: null,
      },
    },
  };
};

export const events: Presenter<'events'> = (row) => ({
  ...row,
  api_version: API_VERSION,
  livemode: false,
  request: { id: null, idempotency_key: null },
});

export const webhook_endpoints: Presenter<'webhook_endpoints'> = ({ secret, ...row }) => ({
  ...row,
  application: null,
  livemode: false,
});

export function presentBalance(world: StripeWorld): ApiObject {
  const held = world.balances.all();
  const balances = held.length ? held : [{ id: 'usd', available: 0, pending: 0 }];
  const funds = (side: 'available' | 'pending'): ApiObject[] =>
    balances.map((balance) => ({
      amount: balance[side],
      currency: balance.id,
      source_types: { card: balance[side] },
    }));
  return { object: 'balance', available: funds('available'), pending: funds('pending'), livemode: false };
}
