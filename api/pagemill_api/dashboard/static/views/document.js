// One document: its progress, and one of its pages.

import { getJson } from "../lib/api.js";
import { ago, plural } from "../lib/format.js";
import { usePoll } from "../lib/poll.js";
import { documentLink, useTitle } from "../lib/route.js";
import { html, useEffect, useMemo, useState } from "../lib/view.js";
import { Actions, isOpen } from "../parts/actions.js";
import { timeTaken } from "../parts/document-table.js";
import { PageView } from "../parts/page.js";
import { Badge, Empty, Notice, Pending } from "../parts/states.js";
import { Strip } from "../parts/strip.js";

/** In this order, so that a document that has ended never comes with pages from before its end. */
async function withPages(path, options) {
  const document = await getJson(path, options);
  return { document, ...(await getJson(`${path}/pages`, options)) };
}

export function DocumentView({ id, page, queue }) {
  const [seconds, setSeconds] = useState(1);
  const { data, error, refresh } = usePoll(`v1/documents/${encodeURIComponent(id)}`, seconds, withPages);
  const pages = useMemo(() => data?.ranges.flatMap(pagesOf), [data]);
  const document = data?.document;
  useTitle(document?.filename ?? "Document");
  useEffect(() => setSeconds(!document || isOpen(document) ? 1 : 30), [document]);

  if (error?.status === 404) {
    return html`<${Empty} title="Document not found">${error.message} <a href="#/documents">See all documents</a><//>`;
  }
  if (!document) return html`<${Pending} error=${error} />`;
  const current = pages.find(({ number }) => number === page) ?? pages[0];
  const { waiting_reason } = document;

  return html`
    <div class="heading">
      <div>
        <h1><bdi>${document.filename}</bdi></h1>
        <${Summary} document=${document} />
      </div>
      <${Actions} document=${document} onChange=${refresh} onDeleted=${() => location.replace("#/documents")} />
    </div>
    ${document.error && html`<${Notice} tone="bad" title="The document failed.">${document.error.message}<//>`}
    ${
      waiting_reason &&
      !queue?.unserved.includes(waiting_reason) &&
      html`<${Notice} tone="warn" title="Waiting.">${waiting_reason}<//>`
    }
    <${Warnings} document=${document} />
    <${Strip} document=${document} pages=${pages} current=${current} />
    <${PageView} document=${document} ...${current} />
  `;
}

function pagesOf({ first, last, state }) {
  return Array.from({ length: last - first + 1 }, (_, offset) => ({ number: first + offset, state }));
}

function Summary({ document }) {
  const { pages_total, mode, model } = document;
  const facts = [
    plural(pages_total, "page"),
    model ? `Mode ${mode}, with ${model}` : `Mode ${mode}`,
    `Sent ${ago(document.created_at)}`,
    document.finished_at && `Took ${timeTaken(document)}`,
  ];
  return html`
    <p class="summary">
      <${Badge} state=${document.status} />
      ${facts.map((fact) => fact && html`<span>${fact}</span>`)}
    </p>
  `;
}

function Warnings({ document: { id, warnings } }) {
  if (!warnings.length) return null;
  return html`
    <details class="notice warn">
      <summary><b>${plural(warnings.length, "warning")}</b> in this document</summary>
      <ul>
        ${warnings.map(
          ({ page, message }) => html`
            <li>${page && html`<a href=${documentLink(id, page)}>Page ${page}</a>: `}${message}</li>
          `,
        )}
      </ul>
    </details>
  `;
}
