// Waiting and running pages, for each stage and for each API key.

import { count } from "../lib/format.js";
import { html } from "../lib/view.js";
import { Empty, Meter } from "./states.js";

const STAGES = {
  split: ["Split", "CPU: draws pages"],
  read: ["Read", "GPU: runs the model"],
  fast: ["Fast", "CPU: reads pages"],
  assemble: ["Assemble", "CPU: joins documents"],
};

export function Stages({ stages, hasModel }) {
  const inUse = ([name]) => hasModel || ["fast", "assemble"].includes(name) || stages[name].waiting > 0;
  return html`
    <section class="card">
      <header><h2>Stages</h2></header>
      <table class="plain">
        <thead>
          <tr><th>Stage</th><th class="number">Waiting</th><th>Running</th><th class="number">Workers</th></tr>
        </thead>
        <tbody>
          ${Object.entries(STAGES)
            .filter(inUse)
            .map(([name, [label, meaning]]) => {
              const { waiting, running, capacity, workers } = stages[name];
              return html`
              <tr>
                <th scope="row">${label} <span class="muted wide-only">${meaning}</span></th>
                <td class="number">${count(waiting)}</td>
                <td>
                  <span class="gauge">
                    <${Meter} total=${capacity} busy=${running} />${count(running)} of ${count(capacity)}
                  </span>
                </td>
                <td class="number ${!workers ? "error" : ""}">${workers ? count(workers) : "none"}</td>
              </tr>
            `;
            })}
        </tbody>
      </table>
    </section>
  `;
}

export function Keys({ owners }) {
  const pages = ({ waiting, running }) => waiting + running;
  const keys = Object.entries(owners).sort(([, one], [, other]) => pages(other) - pages(one));
  return html`
    <section class="card">
      <header><h2>Pages by API key</h2></header>
      ${
        keys.length
          ? html`<table class="plain">
            <thead>
              <tr><th>Key</th><th class="number">Waiting</th><th class="number">Running</th><td /></tr>
            </thead>
            <tbody>
              ${keys.map(
                ([name, { waiting, running }]) => html`
                  <tr key=${name}>
                    <th scope="row">${name}</th>
                    <td class="number">${count(waiting)}</td>
                    <td class="number">${count(running)}</td>
                    <td><${Meter} total=${pages(keys[0][1])} busy=${running} quiet=${waiting} /></td>
                  </tr>
                `,
              )}
            </tbody>
          </table>`
          : html`<${Empty} title="No pages in the queue">Keys that have work share the workers equally.<//>`
      }
    </section>
  `;
}
