// A page stays where it is. Wherever it tries to go becomes a link, for the crawl's rules to judge.

const MAX_LEADS = 100000;
const leads = new Set();
const withoutFragment = url => url.split('#')[0];
const openedUrl = withoutFragment(location.href);

function noteLead(href) {
  if (leads.size < MAX_LEADS && URL.canParse(href, document.baseURI)) {
    const url = new URL(href, document.baseURI);
    if (/^https?:$/.test(url.protocol)) leads.add(url.href);
  }
}

window.navigation?.addEventListener('navigate', event => {
  const {url, sameDocument} = event.destination;
  // A reload may follow a cookie that a script has set. The crawler limits their number.
  const isReload = withoutFragment(url) === openedUrl && !event.formData;
  if (hasLeft || sameDocument || isReload) return;
  if (!event.formData) noteLead(url);
  event.preventDefault();
});

window.open = href => {
  if (href) noteLead(String(href));
  return null;
};

// Behind it in the tab's history lie other pages.
History.prototype.back = History.prototype.forward = History.prototype.go = () => {};

// A service worker would answer later pages in the site's place.
delete Navigator.prototype.serviceWorker;

// Dialogs are dismissed here. Only a script that asks without end gets real ones, and the
// crawler ends it for those.
const MAX_DIALOGS_IN_A_ROW = 1000;
let dialogsInARow = 0;
for (const [name, dismissal] of [['alert', undefined], ['confirm', false], ['prompt', null]]) {
  wrap(window, name, open => {
    if (!dialogsInARow++) startTimer(() => { dialogsInARow = 0; });
    return dialogsInARow > MAX_DIALOGS_IN_A_ROW ? open() : dismissal;
  });
}
