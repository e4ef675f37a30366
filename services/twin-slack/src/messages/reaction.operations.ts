import { addPin, addReaction, agentId, fail, keyOf, type Message, type SlackWorld } from '@twinmesh/slack';
import { unsupported } from '@twinmesh/twin';
import { count, maybeText, method, text, type Method } from '../api/declare.js';
import { cursorInput, offsetOf, pagingOf, sliceOf } from '../api/paging.js';
import { canSeeId, requireOpen, visibleChannel } from '../conversations/conversation.js';
import { requireUser } from '../users/user.js';
import { requireMessage } from './message.js';
import { presentItem } from './message.presenter.js';

const MAX_REACTIONS_EACH = 23;
const MAX_PINS = 100;
const EMOJI_NAME = /^[a-z0-9_+'-]{1,100}(::skin-tone-[2-6])?$/;
const item = { channel: maybeText, timestamp: maybeText, file: maybeText, file_comment: maybeText };

function itemOf(world: SlackWorld, input: Partial<Record<keyof typeof item, string>>): Message {
  if (input.file || input.file_comment) throw unsupported('reactions and pins on files');
  if (!input.channel || !input.timestamp) fail('no_item_specified');
  return requireMessage(world, visibleChannel(world, input.channel), input.timestamp);
}

const emojiName = (name: string): string => (EMOJI_NAME.test(name) ? name : fail('invalid_name'));

export const react = method('reactions.add', {
  scope: 'reactions:write',
  tool: 'slack_add_reaction',
  input: { ...item, name: text },
  run(world, input) {
    const message = itemOf(world, input);
    requireOpen(world.channels.require(message.channel_id));
    const [name, agent] = [emojiName(input.name), agentId(world)];
    const own = world.reactions.list('byMessage', {
      prefix: [message.channel_id, message.ts],
      where: ({ user_id }) => user_id === agent,
    });
    if (own.some((reaction) => reaction.name === name)) fail('already_reacted');
    if (own.length >= MAX_REACTIONS_EACH) fail('too_many_reactions');
    addReaction(world, message, name, agent);
  },
});

export const getReactions = method('reactions.get', {
  scope: 'reactions:read',
  tool: 'slack_get_reactions',
  input: item,
  run: (world, input, call) => presentItem(call, itemOf(world, input)),
});

export const reactionMethods: Method[] = [
  react,
  getReactions,
  method('reactions.remove', {
    scope: 'reactions:write',
    input: { ...item, name: text },
    run(world, input) {
      const id = keyOf(itemOf(world, input).id, emojiName(input.name), agentId(world));
      if (!world.reactions.has(id)) fail('no_reaction');
      world.reactions.remove(id);
    },
  }),
  method('reactions.list', {
    scope: 'reactions:read',
    input: { ...cursorInput, user: maybeText, count, page: count },
    run(world, input, call) {
      const reactions = world.reactions.list('byUser', {
        prefix: [requireUser(world, input.user).id],
        reverse: true,
        where: ({ channel_id }) => canSeeId(world, channel_id),
      });
      const ids = [...new Set(reactions.map(({ channel_id, message_ts }) => keyOf(channel_id, message_ts)))];
      const paging = pagingOf(ids.length, input, 100);
      const { rows, ...more } =
        input.count || input.page
          ? { rows: ids.slice(offsetOf(paging)).slice(0, paging.count), paging }
          : sliceOf(ids, input, 100);
      return { items: rows.map((id) => presentItem(call, world.messages.require(id))), ...more };
    },
  }),
  method('pins.add', {
    scope: 'pins:write',
    input: item,
    run(world, input) {
      const message = itemOf(world, input);
      if (world.channels.require(message.channel_id).is_archived) fail('not_pinnable');
      if (world.pins.has(message.id)) fail('already_pinned');
      if (world.pins.count('byChannel', [message.channel_id]) >= MAX_PINS) fail('too_many_pins');
      addPin(world, message, agentId(world));
    },
  }),
  method('pins.remove', {
    scope: 'pins:write',
    input: item,
    run(world, input) {
      const { id } = itemOf(world, input);
      if (!world.pins.has(id)) fail('no_pin');
      world.pins.remove(id);
    },
  }),
  method('pins.list', {
    scope: 'pins:read',
    input: { channel: text },
    run: (world, { channel }, call) => ({
      items: world.pins
        .list('byChannel', { prefix: [visibleChannel(world, channel).id], reverse: true })
        .map(({ id, created, user_id }) => ({
          ...presentItem(call, world.messages.require(id)),
          created,
          created_by: user_id,
        })),
    }),
  }),
];
