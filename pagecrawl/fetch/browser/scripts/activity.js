// Whether a page has more to come. This runs before the page's own scripts, and wraps the
// functions by which they start work that ends later.

const TICK_MS = 20;
const QUIET_TICKS = 4;  // counted, not timed, so that a starved machine waits longer
const THIN_QUIET_TICKS = 25;
const THIN_CHARACTERS = 200;
const SHORT_TIMER_MS = 2000;
const THIN_TIMER_MS = 10000;  // a page with next to no text is likely to be waiting for its timer
// Work that has ended so often without changing the page is polling.
const POLLS = {timer: 3, url: 2, path: 10};
const POLLING_MS = 1000;  // how long after the last change polling is still waited for
const THIN_POLLING_MS = 5000;

const now = performance.now.bind(performance);
const startTimer = setTimeout.bind(window);
const nextFrame = requestAnimationFrame.bind(window);
const pause = ms => new Promise(resolve => startTimer(resolve, ms));

const shadowRoots = new Map();  // by host; closed ones too
const timers = new Map();  // by id
const requests = new Set();
const idleRounds = new Map();  // by kind of work: how often it has ended since the last change
const versions = new Set();  // a carousel comes back to one that was seen
let events = 0, edits = 0, changedAt = 0, isDirty = true, hasLeft = false;

const observer = new MutationObserver(() => { isDirty = true; edits++; });
const observe = root => observer.observe(
  root, {subtree: true, childList: true, characterData: true, attributeFilter: ['href']});
observe(document);
new PerformanceObserver(list => {
  events += list.getEntries().some(entry => !/fetch|xmlhttp|beacon/.test(entry.initiatorType));
}).observe({type: 'resource'});

function wrap(owner, name, wrapper) {
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => wrapper(() => Reflect.apply(original, self, args), args, self),
  });
}

wrap(Element.prototype, 'attachShadow', (attach, args, host) => {
  const root = attach();
  shadowRoots.set(host, root);
  observe(root);
  return root;
});

const allRoots = () => [document, ...[...shadowRoots.values()].filter(root => root.isConnected)];
const findAll = selector => allRoots().flatMap(root => [...root.querySelectorAll(selector)]);

const roundsOf = key => idleRounds.get(key) ?? 0;
function ended(work) {
  for (const key of work.keys) idleRounds.set(key, roundsOf(key) + 1);
  events += !work.isPolling;
}

for (const [name, repeats] of [['setTimeout', false], ['setInterval', true]]) {
  wrap(window, name, (start, args) => {
    const callback = args[0], ms = +args[1] || 0;
    if (typeof callback !== 'function') return start();
    const key = `${Math.round(Math.log2(ms + 1))} ${String(callback).slice(0, 200)}`;
    const timer = {ms, repeats, startedAt: now(), keys: [key], isPolling: repeats || roundsOf(key) >= POLLS.timer};
    args[0] = function (...values) {
      if (!repeats) timers.delete(id);
      ended(timer);
      if (!hasLeft) callback.apply(this, values);
    };
    const id = start();
    timers.set(id, timer);
    return id;
  });
}
for (const name of ['clearTimeout', 'clearInterval']) {
  wrap(window, name, (clear, [id]) => { timers.delete(id); clear(); });
}

// Returns the function to call when the request has ended.
function track(href, body) {
  let url = '';
  try { url = new URL(href, document.baseURI).href.split('#')[0]; } catch { /* it will fail */ }
  // Long numbers are time stamps and the like, put there to get past caches.
  const exact = `${url} ${typeof body === 'string' ? body : ''}`.replace(/\d{9,}/g, '');
  const path = url.split('?')[0];
  const isPolling = roundsOf(exact) >= POLLS.url || roundsOf(path) >= POLLS.path;
  const request = {url, keys: [exact, path], isPolling, startedAt: now()};
  requests.add(request);
  return () => requests.delete(request) && ended(request);
}

wrap(window, 'fetch', (send, [input, options]) => {
  if (hasLeft) return new Promise(() => {});
  return send().finally(track(input?.url ?? String(input), options?.body));
});
for (const name of ['arrayBuffer', 'blob', 'formData', 'json', 'text']) {
  wrap(Response.prototype, name, (read, args, response) => read().finally(track(response.url, name)));
}
const openedUrls = new WeakMap();
wrap(XMLHttpRequest.prototype, 'open', (open, args, xhr) => { open(); openedUrls.set(xhr, args[1]); });
wrap(XMLHttpRequest.prototype, 'send', (send, [body], xhr) => {
  if (hasLeft) return;
  const end = track(openedUrls.get(xhr), body);
  xhr.addEventListener('loadend', end, {once: true});
  try { send(); } catch (error) { end(); throw error; }
});

let triedSocket = false;
window.WebSocket = new Proxy(WebSocket, {
  construct(original, args, target) {
    triedSocket = true;
    return Reflect.construct(original, args, target);
  },
});

// Digits in the text do not count: clocks and counters never stop.
function noteChange() {
  if (!isDirty) return;
  isDirty = false;
  const texts = allRoots().map(root => (root.documentElement ?? root).textContent ?? '');
  const links = findAll('a[href]').map(link => link.getAttribute('href'));
  const content = texts.join().replace(/\d+/g, '') + links.join();
  let hash = 0;
  for (let i = 0; i < content.length; i++) hash = (Math.imul(hash, 31) + content.charCodeAt(i)) | 0;
  if (versions.has(hash)) return;
  versions.add(hash);
  idleRounds.clear();
  changedAt = now();
  events++;
}

function isThin() {
  let characters = 0;
  for (const root of allRoots()) {
    const texts = document.createTreeWalker(root.body ?? root, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      if (/^(script|style|noscript)$/.test(texts.currentNode.parentNode.localName)) continue;
      characters += texts.currentNode.data.trim().length;
      if (characters >= THIN_CHARACTERS) return false;
    }
  }
  return true;
}

function isBusy(thin, patience) {
  const polling = thin ? THIN_POLLING_MS : POLLING_MS;
  const longest = thin ? THIN_TIMER_MS : SHORT_TIMER_MS;
  const pollingCounts = now() - changedAt < polling;
  return document.readyState === 'loading'
    || [...timers.values()].some(
      timer => timer.isPolling ? pollingCounts && timer.ms <= polling : timer.ms <= longest)
    || [...requests].some(
      request => request.isPolling ? pollingCounts : now() - request.startedAt < patience);
}

// `awaited` are the requests that have been open for over `patience` ms. The crawler knows
// whether they are long polls, or have only been waiting for their turn.
async function quiet(patience) {
  const start = now();
  for (let ticks = 0, busyMs = 0, seen = events; ; seen = events) {
    await pause(TICK_MS);
    noteChange();
    const thin = isThin();
    ticks = seen !== events || isBusy(thin, patience) ? 0 : ticks + 1;
    if (!ticks) busyMs = now() - start;
    if (ticks >= (thin && document.scripts.length ? THIN_QUIET_TICKS : QUIET_TICKS)) {
      const awaited = [...requests].filter(each => !each.isPolling).map(each => each.url);
      return {isThin: thin, version: versions.size, busyMs, awaited, triedSocket};
    }
  }
}
