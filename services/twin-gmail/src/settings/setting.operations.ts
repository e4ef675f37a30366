import { isDeepStrictEqual } from 'node:util';
import {
  actionFields,
  addFilter,
  criteriaFields,
  found,
  gmailError,
  invalid,
  requireForwardingAddress,
  settingsSchemas,
  type Filter,
  type Mailbox,
} from '@twinmesh/gmail';
import { z } from 'zod';
import { byId, method, nothing, some, type Method } from '../api/declare.js';

const MAX_FILTERS = 1000;

function singleSetting(key: keyof typeof settingsSchemas): Method[] {
  const title = key.charAt(0).toUpperCase() + key.slice(1);
  return [
    method({
      name: `settings.get${title}`,
      route: `GET /settings/${key}`,
      input: nothing,
      run: ({ world, email }) => world.settings.require(email)[key],
    }),
    method({
      name: `settings.update${title}`,
      route: `PUT /settings/${key}`,
      input: settingsSchemas[key],
      run(box, value) {
        const { autoForwarding, [key]: saved } = box.world.settings.update(box.email, { [key]: value });
        if (autoForwarding.enabled) requireForwardingAddress(box, autoForwarding.emailAddress);
        return saved;
      },
    }),
  ];
}

const presentFilter = ({ filterId, criteria, addLabelIds, removeLabelIds, forward }: Filter): object => ({
  id: filterId,
  criteria,
  action: {
    addLabelIds: some(addLabelIds),
    removeLabelIds: some(removeLabelIds),
    forward: forward ?? undefined,
  },
});

export const filtersOf = ({ world, email }: Mailbox): Filter[] =>
  world.filters.list('byMailbox', { prefix: [email] });
const filterOf = (box: Mailbox, id: string): Filter => found(box.world.filters.get(box.key(id)));

export const settingOperations = [
  ...(['autoForwarding', 'vacation', 'imap', 'pop', 'language'] as const).flatMap(singleSetting),
  method({
    name: 'settings.filters.list',
    route: 'GET /settings/filters',
    input: nothing,
    run: (box) => ({ filter: some(filtersOf(box).map(presentFilter)) }),
  }),
  method({
    name: 'settings.filters.get',
    route: 'GET /settings/filters/:id',
    input: byId,
    run: (box, { id }) => presentFilter(filterOf(box, id)),
  }),
  method({
    name: 'settings.filters.delete',
    route: 'DELETE /settings/filters/:id',
    input: byId,
    run: (box, { id }) => box.world.filters.remove(filterOf(box, id).id),
  }),
  method({
    name: 'settings.filters.create',
    route: 'POST /settings/filters',
    input: z.object({
      criteria: z.object(criteriaFields).prefault({}),
      action: z.object(actionFields).prefault({}),
    }),
    run(box, { criteria, action }) {
      if (!Object.values(criteria).some(Boolean)) throw invalid("Filter doesn't have any criteria");
      if (!action.forward && action.addLabelIds.length + action.removeLabelIds.length === 0)
        throw invalid("Filter doesn't have any actions");
      const others = filtersOf(box);
      if (others.length >= MAX_FILTERS)
        throw gmailError('failedPrecondition', `A mailbox can have at most ${MAX_FILTERS} filters`);
      const filter = addFilter(box, criteria, action);
      if (
        others.some((other) =>
          isDeepStrictEqual({ ...other, id: filter.id, filterId: filter.filterId }, filter),
        )
      )
        throw gmailError('failedPrecondition', 'Filter already exists');
      return presentFilter(filter);
    },
  }),
];
