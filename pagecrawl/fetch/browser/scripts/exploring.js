// Scrolling and clicking, for what a page shows only to a reader who asks for more.

const MAX_SCROLL_STEPS = 40;  // on the way to the end; a longer page gets longer steps

// Scrolling costs frames, so it is done only where something is listening.
const listening = new Set();
let watchesVisibility = false;
wrap(EventTarget.prototype, 'addEventListener', (add, [type], target) => {
  if (type === 'scroll') listening.add(target ?? window);
  return add();
});
wrap(IntersectionObserver.prototype, 'observe', start => { watchesVisibility = true; start(); });

const scrolledTo = new WeakMap();
const afterFrame = () => Promise.race(
  [new Promise(resolve => nextFrame(() => startTimer(resolve))), pause(1000)]);

// A long list may keep only its visible rows in the page, and a click may replace them.
const earlierLinks = new Map();  // by href
function rememberLinks() {
  for (const link of findAll('a[href]')) {
    const href = link.getAttribute('href');
    if (!earlierLinks.has(href)) earlierLinks.set(href, link.cloneNode(false));
  }
}

function scrollers() {
  const pageListens = listening.has(window) || listening.has(document)
    || window.onscroll || document.onscroll;
  const page = document.scrollingElement;
  const isHeard = box => {
    for (let node = box; node; node = node.parentNode ?? node.host) {
      if (listening.has(node) || node.onscroll) return true;
    }
    return watchesVisibility;
  };
  const boxes = findAll('body *, :host *').filter(box => box.clientHeight >= 100
    && box.scrollHeight > box.clientHeight + 1
    && /auto|scroll/.test(getComputedStyle(box).overflowY) && isHeard(box));
  const pageScrolls = page && page.scrollHeight > page.clientHeight;
  return pageScrolls && (pageListens || watchesVisibility) ? [page, ...boxes] : boxes;
}

// Go through what has not been in view yet. Returns whether there was any.
async function scroll() {
  let moved = false;
  for (const box of scrollers()) {
    const end = box.scrollHeight - box.clientHeight;
    let top = scrolledTo.get(box) ?? 0;
    const step = Math.max(box.clientHeight, (end - top) / MAX_SCROLL_STEPS);
    while (top < end) {
      rememberLinks();
      top = Math.min(end, top + step);
      box.scrollTo({top, behavior: 'instant'});
      await afterFrame();
      moved = true;
    }
    scrolledTo.set(box, top);
  }
  return moved;
}

function click(selector) {
  const control = findAll(selector).find(
    each => !each.disabled && each.checkVisibility({visibilityProperty: true}));
  if (!control) return false;
  rememberLinks();
  control.dispatchEvent(new MouseEvent('click', {bubbles: true, cancelable: true, composed: true}));
  return true;
}

function isSelector(text) {
  try { document.createDocumentFragment().querySelector(text); } catch { return false; }
  return true;
}

async function appearanceOf(selector) {
  while (!findAll(selector).length) await pause(TICK_MS);
}
