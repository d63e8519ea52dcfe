// The bar above every view.

import { ROOT } from "../lib/api.js";
import { html } from "../lib/view.js";

const VIEWS = { "": "Overview", workers: "Workers", documents: "Documents" };

export function Logo() {
  return html`<img src=${new URL("../logo.svg", import.meta.url).href} alt="" width="26" height="26" />`;
}

export function Header({ session, view, live, onSignOut }) {
  return html`
    <header class="bar">
      <span class="brand" title="Version ${session.version}"><${Logo} />Pagemill</span>
      <nav aria-label="Views">
        ${Object.entries(VIEWS).map(
          ([name, label]) => html`<a href="#/${name}" aria-current=${name === view ? "page" : null}>${label}</a>`,
        )}
        <a href=${new URL("docs", ROOT).href}>API</a>
      </nav>
      <span class="connection ${live ? "good" : "bad"}"><i class="dot" />${live ? "Live" : "Offline"}</span>
      ${
        session.key_name &&
        html`<span class="account"><b>${session.key_name}</b><button onClick=${onSignOut}>Sign out</button></span>`
      }
    </header>
  `;
}
