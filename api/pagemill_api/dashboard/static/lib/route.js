// The view is named after the # in the address, so that links and reloads work behind any proxy.

import { useEffect, useState } from "./view.js";

export const documentLink = (id, page) => `#/documents/${id}${page ? `/${page}` : ""}`;

/** `#/documents/ID/3?a=b` is view "documents", id "ID", page 3 and a query. */
export function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useListener("hashchange", () => setHash(location.hash));
  const [path, query] = hash.replace(/^#\/?/, "").split("?");
  const [view, id, page] = path.split("/");
  return { view, id, page: Number(page), query: new URLSearchParams(query) };
}

export function useTitle(title) {
  useEffect(() => {
    document.title = `${title} · Pagemill`;
  }, [title]);
}

export function useListener(type, listener) {
  useEffect(() => {
    addEventListener(type, listener);
    return () => removeEventListener(type, listener);
  });
}
