// Files on their way to the API, a few at a time.

import { Problem, upload } from "./api.js";
import { megabytes } from "./format.js";
import { documentLink } from "./route.js";
import { useMemo, useState } from "./view.js";

/** A browser opens six connections to a host, and the page needs some to stay live. */
const AT_ONCE = 3;

export function useTransfers(maxBytes) {
  const [, redraw] = useState();
  return useMemo(() => new Transfers(maxBytes, () => redraw({})), [maxBytes]);
}

class Transfers {
  /** Each is waiting, sending or refused. One that has been accepted is a document, and leaves the list. */
  list = [];

  constructor(maxBytes, onChange) {
    this.maxBytes = maxBytes;
    this.onChange = onChange;
  }

  /** `fields` are the upload's options. A file sent alone is opened, unless the user has moved on meanwhile. */
  add(files, fields) {
    const openFrom = files.length === 1 ? location.hash : null;
    for (const file of files) {
      const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
      this.list.push({ id, file, fields, openFrom, state: "waiting", sent: 0 });
    }
    this.#advance();
  }

  retry(transfer, fields) {
    Object.assign(transfer, { state: "waiting", sent: 0, problem: null, fields: { ...transfer.fields, ...fields } });
    this.#advance();
  }

  remove(transfer) {
    transfer.stop?.abort();
    this.list = this.list.filter((other) => other !== transfer);
    this.#advance();
  }

  #advance() {
    const inState = (state) => this.list.filter((transfer) => transfer.state === state);
    for (const transfer of inState("waiting").slice(0, AT_ONCE - inState("sending").length)) {
      transfer.state = "sending";
      this.#send(transfer).then(
        (document) => {
          this.remove(transfer);
          if (transfer.openFrom === location.hash) location.assign(documentLink(document.id));
        },
        (problem) => {
          Object.assign(transfer, { state: "refused", problem });
          this.#advance();
        },
      );
    }
    this.onChange();
  }

  async #send(transfer) {
    const { file, fields } = transfer;
    // The API would close the connection on it, and a browser then hides the reason.
    if (file.size > this.maxBytes) {
      throw new Problem(413, "too_large", `Files may be ${megabytes(this.maxBytes)} at most. Send it in parts.`);
    }
    await file.slice(0, 1).arrayBuffer().catch(unreadable);
    const form = new FormData();
    for (const [name, value] of Object.entries({ ...fields, file })) form.append(name, value);
    transfer.stop = new AbortController();
    const onProgress = (sent) => {
      transfer.sent = sent;
      this.onChange();
    };
    return upload(form, { idempotencyKey: transfer.id, signal: transfer.stop.signal, onProgress });
  }
}

function unreadable() {
  throw new Problem(422, "unreadable", "The browser cannot read it. If it is a folder, drop the files inside.");
}
