// What can be done to a document: download, cancel, retry and delete.

import { getBlob, request } from "../lib/api.js";
import { closeMenu } from "../lib/menus.js";
import { html, useEffect, useRef, useState } from "../lib/view.js";

const FORMATS = {
  markdown: ["Markdown", ".md"],
  zip: ["Markdown, JSON and pictures", ".zip"],
  json: ["JSON", ".json"],
  html: ["HTML", ".html"],
  docx: ["Word", ".docx"],
  chunks: ["Chunks for retrieval", ".jsonl"],
};

export const isOpen = (document) => ["queued", "running"].includes(document.status);

export function Actions({ document, onChange, onDeleted = onChange }) {
  const [busy, setBusy] = useState(false);
  const [question, setQuestion] = useState(null);
  const { id, status, filename } = document;
  const verb = isOpen(document) ? "Cancel" : "Retry";
  const path = `v1/documents/${id}`;

  const attempt = async (work) => {
    if (busy) return;
    setBusy(true);
    await work().catch((problem) => setQuestion({ title: "That did not work", text: problem.message }));
    setBusy(false);
  };
  const post = (action) => attempt(() => request(`${path}/${action}`, { method: "POST" }).finally(onChange));
  const download = (format, suffix) =>
    attempt(async () =>
      save(await getBlob(`${path}/result?format=${format}`), filename.replace(/\.\w+$/, "") + suffix),
    );
  const askToDelete = () =>
    setQuestion({
      title: "Delete this document?",
      text: html`<bdi>${filename}</bdi> and its results will be erased for good.`,
      onDelete: () => attempt(() => request(path, { method: "DELETE" }).then(onDeleted)),
    });

  return html`
    <div class="actions" aria-busy=${busy}>
      ${
        ["done", "partial"].includes(status) &&
        html`<details class="menu">
        <summary class="button">Download</summary>
        <div class="popup choices" onClick=${(event) => closeMenu(event.currentTarget.parentElement)}>
          ${Object.entries(FORMATS).map(
            ([format, [label, suffix]]) =>
              html`<button onClick=${() => download(format, suffix)}>
                ${label} <span class="muted">${suffix}</span>
              </button>`,
          )}
        </div>
      </details>`
      }
      ${status !== "done" && html`<button onClick=${() => post(verb.toLowerCase())}>${verb}</button>`}
      <button class="danger" onClick=${askToDelete}>Delete</button>
      ${question && html`<${Dialog} key=${question.title} ...${question} onClose=${() => setQuestion(null)} />`}
    </div>
  `;
}

function Dialog({ title, text, onDelete, onClose }) {
  const dialog = useRef();
  useEffect(() => dialog.current.showModal(), []);
  const close = () => dialog.current.close();
  const confirm = () => {
    close();
    onDelete();
  };
  return html`
    <dialog ref=${dialog} aria-label=${title} onClose=${onClose}>
      <h2>${title}</h2>
      <p>${text}</p>
      <footer>
        <button onClick=${close}>${onDelete ? "Keep" : "Close"}</button>
        ${onDelete && html`<button class="primary danger" onClick=${confirm}>Delete</button>`}
      </footer>
    </dialog>
  `;
}

function save(blob, name) {
  // Untyped, so that an HTML result could never open as a page of this origin.
  const href = URL.createObjectURL(blob.slice(0, blob.size, "application/octet-stream"));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
