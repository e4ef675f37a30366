import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { createElement, type ReactNode } from 'react';

/** Links, images and HTML are not among these, so they stay text. */
const TAGS: Partial<Record<Nodes['type'], string>> = {
  root: 'div',
  heading: 'h2',
  paragraph: 'p',
  list: 'ul',
  listItem: 'li',
  strong: 'strong',
  emphasis: 'em',
  code: 'pre',
  inlineCode: 'code',
};

const render = (node: Nodes, key: number): ReactNode =>
  createElement(
    TAGS[node.type] ?? 'span',
    { key },
    'children' in node ? node.children.map(render) : 'value' in node && node.value,
  );

export const Markdown = ({ text }: { text: string }): ReactNode => (
  <div className="markdown">{render(fromMarkdown(text), 0)}</div>
);
