// Each worker's health and load.

import { getJson } from "../lib/api.js";
import { count, duration, percent, secondsSince } from "../lib/format.js";
import { usePoll } from "../lib/poll.js";
import { useTitle } from "../lib/route.js";
import { html } from "../lib/view.js";
import { Badge, Empty, Meter, Pending, withCode } from "../parts/states.js";

/** By then a worker has missed a few heartbeats. It stays listed until the queue gives up on it. */
const SILENT_SECONDS = 8;

const NO_GPU_WORKER = "Start one with `pagemill worker gpu`. Until then, documents in modes hybrid and vlm wait.";
const NO_MODEL =
  "This service reads in mode fast, on CPUs. To use a GPU, set `PAGEMILL_MODEL` and run `pagemill worker gpu`.";
const NO_CPU_WORKER = "Start one with `pagemill worker cpu`. Every document needs one, whatever its mode.";

export function Workers({ session }) {
  const { data: workers, error } = usePoll("v1/workers", 2, getWorkers);
  useTitle("Workers");
  if (!workers) return html`<${Pending} error=${error} />`;
  const onGpu = (worker) => worker.stages.includes("read");
  return html`
    <h1>Workers</h1>
    <${Pool} name="GPU" workers=${workers.filter(onGpu)} advice=${session.model ? NO_GPU_WORKER : NO_MODEL} />
    <${Pool} name="CPU" workers=${workers.filter((worker) => !onGpu(worker))} advice=${NO_CPU_WORKER} />
  `;
}

function Pool({ name, workers, advice }) {
  const ready = workers.filter((worker) => worker.health === "ready").length;
  return html`
    <section class="pool" aria-label="${name} workers">
      <h2>${name} workers <span class="muted">${workers.length > 0 && `${ready} of ${workers.length} ready`}</span></h2>
      ${
        workers.length
          ? html`<div class="workers">
            ${workers.map((worker) => html`<${Worker} key=${worker.id} worker=${worker} />`)}
          </div>`
          : html`<div class="card"><${Empty} title="No ${name} worker is running">${advice}<//></div>`
      }
    </section>
  `;
}

/** Silence is judged as the reply arrives. Later it would be this page's own, when it is offline or hidden. */
async function getWorkers(path, options) {
  return (await getJson(path, options)).workers.map(markIfSilent);
}

function markIfSilent(worker) {
  const silence = secondsSince(worker.seen_at);
  if (silence < SILENT_SECONDS) return worker;
  return {
    ...worker,
    health: "silent",
    reason: `No heartbeat for ${duration(silence)}. If none comes, its pages move to others.`,
  };
}

function Worker({ worker }) {
  const { engine, in_flight, capacity, health, reason } = worker;
  const kind = worker.model ? [engine?.gpu, worker.model].filter(Boolean) : worker.stages;
  return html`
    <article class="card worker">
      <header>
        <div>
          <h3>${worker.host} <small class="muted">${worker.id}</small></h3>
          <p class="muted">${kind.join(" · ")}</p>
        </div>
        <${Badge} state=${health} />
      </header>
      ${reason && html`<p class="notice ${health === "unhealthy" ? "bad" : "warn"}">${withCode(reason)}</p>`}
      <dl class="shares">
        <${Share} label="Pages in flight" share=${in_flight / (capacity || 1)}
          text="${count(in_flight)} of ${count(capacity)}" />
        ${
          engine &&
          html`
          <${Share} label="GPU load" share=${engine.gpu_busy} />
          <${Share} label="KV cache use" share=${engine.kv_cache_use} />
          <${Share} label="Prefix cache hits" share=${engine.prefix_cache_hit_rate} />
        `
        }
      </dl>
      <dl class="facts">
        ${engine && html`<div><dt>Tokens/s</dt><dd>${count(engine.tokens_per_second)}</dd></div>`}
        <div><dt>Pages done</dt><dd>${count(worker.pages_done)}</dd></div>
        <div><dt>Failed attempts</dt><dd>${count(worker.pages_failed)}</dd></div>
        <div><dt>Up for</dt><dd>${duration(secondsSince(worker.started_at))}</dd></div>
      </dl>
      ${engine && html`<${EngineSettings} engine=${engine} />`}
    </article>
  `;
}

function Share({ label, share, text = percent(share) }) {
  return html`<div><dt>${label}</dt><dd><${Meter} total=${1} busy=${share ?? 0} /><span>${text}</span></dd></div>`;
}

function EngineSettings({ engine: { weights, revision, gpu_id, settings } }) {
  const given = Object.entries({ weights, revision, gpu_id, ...settings }).filter(([, value]) => value != null);
  return html`
    <details class="settings">
      <summary>Engine settings</summary>
      <dl>
        ${given.map(
          ([name, value]) =>
            html`<dt>${name}</dt><dd>${typeof value === "string" ? value : JSON.stringify(value)}</dd>`,
        )}
      </dl>
    </details>
  `;
}
