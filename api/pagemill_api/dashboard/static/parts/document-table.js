// Documents in rows, with their progress and actions.

import { ago, count, duration, plural } from "../lib/format.js";
import { documentLink } from "../lib/route.js";
import { html } from "../lib/view.js";
import { Actions } from "./actions.js";
import { Badge, Meter } from "./states.js";

export function timeTaken({ created_at, finished_at }) {
  return duration(finished_at && (Date.parse(finished_at) - Date.parse(created_at)) / 1000);
}

export function DocumentTable({ documents, session, onChange }) {
  const showKey = session.key_name && session.sees_all;
  return html`
    <table class="rows documents">
      <thead>
        <tr>
          <th>File</th>
          <th>Status</th>
          <th>Pages</th>
          <th>Mode</th>
          ${showKey && html`<th>Key</th>`}
          <th>Sent</th>
          <th>Took</th>
          <th><span class="unseen">Actions</span></th>
        </tr>
      </thead>
      <tbody>
        ${documents.map(
          (document) => html`
            <tr key=${document.id}>
              <td class="lead">
                <a href=${documentLink(document.id)} title=${document.filename}><bdi>${document.filename}</bdi></a>
                <${Remark} document=${document} />
              </td>
              <td data-label="Status"><${Badge} state=${document.status} /></td>
              <td data-label="Pages"><${Progress} document=${document} /></td>
              <td data-label="Mode">${document.mode}</td>
              ${showKey && html`<td data-label="Key">${document.owner}</td>`}
              <td data-label="Sent" title=${new Date(document.created_at).toLocaleString()}>
                ${ago(document.created_at)}
              </td>
              <td data-label="Took">${timeTaken(document)}</td>
              <td class="whole"><${Actions} document=${document} onChange=${onChange} /></td>
            </tr>
          `,
        )}
      </tbody>
    </table>
  `;
}

function Progress({ document: { status, pages_done, pages_failed, pages_total } }) {
  const tone = { running: "busy", cancelled: "quiet" }[status] ?? "good";
  return html`
    <span class="gauge">
      <${Meter} total=${pages_total} ...${{ [tone]: pages_done }} bad=${pages_failed} />
      ${count(pages_done)} / ${count(pages_total)}
    </span>
  `;
}

function Remark({ document: { error, pages_failed, waiting_reason } }) {
  const text = error?.message ?? waiting_reason ?? (pages_failed > 0 && `${plural(pages_failed, "page")} failed`);
  return text && html`<small>${text}</small>`;
}
