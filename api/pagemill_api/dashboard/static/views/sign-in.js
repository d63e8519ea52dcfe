// Asks for an API key, which the browser then keeps.

import { key, request } from "../lib/api.js";
import { useTitle } from "../lib/route.js";
import { html, useEffect, useRef, useState } from "../lib/view.js";
import { Logo } from "../parts/header.js";

export function SignIn({ onSignedIn }) {
  const [refusal, setRefusal] = useState(key.get() && "The key that this browser kept no longer works.");
  const field = useRef();
  useTitle("Sign in");
  useEffect(() => field.current.focus(), []);

  const signIn = async (event) => {
    event.preventDefault();
    const secret = field.current.value.trim();
    try {
      if (/[^ -~]/.test(secret)) throw new Error("That has characters that no key has. Copy it again.");
      await request("dashboard/session", { secret });
      key.set(secret);
      onSignedIn();
    } catch (problem) {
      setRefusal(problem.message);
    }
  };

  return html`
    <main class="sign-in">
      <form class="card fields" onSubmit=${signIn}>
        <h1 class="brand"><${Logo} />Pagemill</h1>
        <label>API key<input ref=${field} type="password" required autocomplete="current-password" /></label>
        ${refusal && html`<p class="error" role="alert">${refusal}</p>`}
        <button class="primary">Sign in</button>
        <p class="muted">
          Whoever runs this service sets its keys in <code>PAGEMILL_API_KEYS</code>.${" "}
          This browser keeps yours until you sign out.
        </p>
      </form>
    </main>
  `;
}
