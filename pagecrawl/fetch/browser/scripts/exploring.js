// Scrolling and clicking, for what a page shows only to a reader who asks for more.

const MAX_SCROLL_STEPS = 40;  // on the way to the end; a longer page gets longer steps
const STEP_TIMER_MS = 500;  // a list may put off its work until scrolling has paused
const STEP_MS = 3000;

// Scrolling costs frames, so it is done only where something is listening.
const listening = new Set();
let watchesVisibility = false;
wrap(EventTarget.prototype, 'addEventListener', (add, [type], target) => {
  if (type === 'scroll') listening.add(target ?? window);
  return add();
});
wrap(IntersectionObserver.prototype, 'observe', start => { watchesVisibility = true; start(); });

let progress = new WeakMap();  // by box: how far it was scrolled, and its view there
const afterFrame = () => Promise.race(
  [new Promise(resolve => nextFrame(() => startTimer(resolve))), pause(1000)]);

// Links that scrolling or a click may take out of the page.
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
    && isScrollingBox(box) && isHeard(box));
  const pageScrolls = page && page.scrollHeight > page.clientHeight;
  return pageScrolls && (pageListens || watchesVisibility) ? [page, ...boxes] : boxes;
}

// Wait for the rows that a step has asked for, since the next step would take them away.
async function afterStep(box, state, since) {
  await afterFrame();
  const middle = box.scrollTop + box.clientHeight / 2;
  const isBlank = !state.view.rows.some(row => row.bottom > middle && row.top < middle + box.clientHeight);
  const isNew = work => work.startedAt >= since;
  const isPending = () => (state.isVirtual && [...requests].some(isNew))
    || ((state.isVirtual || isBlank) && [...timers.values()].some(timer => isNew(timer)
      && !timer.repeats && timer.ms <= STEP_TIMER_MS && timer.startedAt < since + STEP_TIMER_MS));
  if (!isPending()) return;
  while (isPending() && now() < since + STEP_MS) await pause(TICK_MS);
  await afterFrame();
}

// Returns the rows that the box has lost since it was last looked at.
function lookAt(box, state) {
  const before = state.view;
  if (before?.edits === edits) return [];
  state.view = viewOf(box);
  return before ? rowsLost(before, state.view) : [];
}

// A box that turns out to lose rows is gone through in steps so short that none is passed over.
async function scrollThrough(box) {
  if (!progress.has(box)) progress.set(box, {top: 0, view: null, isVirtual: false});
  const state = progress.get(box), start = state.top, end = box.scrollHeight - box.clientHeight;
  const longStep = Math.max(box.clientHeight, (end - start) / MAX_SCROLL_STEPS);
  const goTo = async top => {
    const since = now();
    rememberLinks();
    box.scrollTo({top, behavior: 'instant'});
    await afterStep(box, state, since);
    return lookAt(box, state);
  };
  if (start >= end && !state.isVirtual) return false;
  keepRows(lookAt(box, state), {box});
  for (let earlier = start; state.top < end;) {
    const top = Math.min(end, state.top + (state.isVirtual ? box.clientHeight / 2 : longStep));
    const lost = await goTo(top);
    if (lost.length && !state.isVirtual) {
      state.isVirtual = true;
      await goTo(state.top = earlier);
    } else {
      keepRows(lost, {box});
      [earlier, state.top] = [state.top, top];
    }
  }
  return start < end;
}

// Go through what has not been in view yet. Returns whether there was any.
async function scroll() {
  let moved = false;
  for (const box of scrollers()) moved = await scrollThrough(box) || moved;
  return moved;
}

let beforeClick = null;
const pressedControls = new WeakSet();

// Of several controls that match, each gets its turn.
function click(selector) {
  const controls = findAll(selector).filter(
    each => !each.disabled && each.checkVisibility({visibilityProperty: true}));
  const control = controls.find(each => !pressedControls.has(each)) ?? controls[0];
  if (!control) return false;
  rememberLinks();
  pressedControls.add(control);
  beforeClick = viewOf(document.scrollingElement ?? document.documentElement, control);
  control.dispatchEvent(new MouseEvent('click', {bubbles: true, cancelable: true, composed: true}));
  return true;
}

// Once the page is quiet again. Returns a number that grows with all that clicks have brought.
function afterClick() {
  const lost = beforeClick ? rowsLost(beforeClick, viewOf(beforeClick.box, beforeClick.control)) : [];
  if (lost.length) {
    keepRows(lost, beforeClick);
    idleRounds.clear();
    progress = new WeakMap();
  }
  return lostRows.size + leads.size;
}

function isSelector(text) {
  try { document.createDocumentFragment().querySelector(text); } catch { return false; }
  return true;
}

async function appearanceOf(selector) {
  while (!findAll(selector).length) await pause(TICK_MS);
}
