// What the crawler calls.

// The page stays in its tab until the next one comes. It must not run on, or leave anything behind.
function leave() {
  hasLeft = true;
  observer.disconnect();
  for (const id of timers.keys()) clearTimeout(id);
  window.requestAnimationFrame = () => 0;
  document.documentElement?.remove();
  localStorage.clear();
  sessionStorage.clear();
}

Object.defineProperty(window, '__pagecrawl', {
  value: Object.freeze(
    {quiet, scroll, click, afterClick, unpressedControl, isSelector, appearanceOf, snapshot, leave}),
});
