// Controls that seem to lead to pages which no link names. They are reported, and never pressed.

const MIN_CARDS = 3;
const LEADS_ON = new RegExp(`^(?:${[
  'next(?: page)?|older(?: \\w+)?|(?:load|show|view|see) more(?: \\w+)?|more results',
  'weiter|nächste(?: seite)?|(?:mehr|weitere)(?: \\S+)? (?:laden|anzeigen)',
  '(?:page )?suivante?|(?:charger|voir|afficher) plus',
  '(?:página )?siguiente|(?:cargar|ver|mostrar) (?:más|mais)|próxim[ao](?: página)?|carregar mais',
  'avanti|(?:pagina )?successiv[ao]|(?:carica|mostra) altr[io]|volgende|meer laden',
  'następna|dalej|nästa|næste|neste|další|sonraki|berikutnya',
  'далее|дальше|впер[её]д|следующая|(?:показать|загрузить) ещ[её]|далі|التالي',
  '下一[页頁]|[加載载]+更多|次へ|次のページ|もっと見る|다음|더 ?보기',
].join('|')})$`, 'iu');
const ARROW = /^[›»>→]$/;
const REAL_LINK = 'a[href]:not([href=""], [href="#"], [href^="javascript:"])';
// These show something within the page.
const WIDGET = `[aria-expanded], [aria-controls], [aria-pressed], [role=tab], [role=option],
  [role=dialog], details, label, [class*=carousel i], [class*=slide i], [class*=swiper i],
  [class*=accordion i], [class*=calendar i], [class*=datepicker i]`;

const clickable = new WeakSet();
wrap(EventTarget.prototype, 'addEventListener', (add, [type], target) => {
  if (type === 'click' && target) clickable.add(target);
  return add();
});

const hasPointer = element => element && getComputedStyle(element).cursor === 'pointer';
const takesClicks = element => clickable.has(element) || element.onclick
  || (hasPointer(element) && !hasPointer(element.parentElement));
const labelOf = element => (element.textContent.trim() || element.ariaLabel || element.title || '')
  .replace(/\s+/g, ' ');
const isFolded = element => element && element.textContent.trim() && !element.checkVisibility()
  && !/^(script|style|noscript|template)$/.test(element.localName);

function leadsOn(control) {
  const labels = [labelOf(control), control.ariaLabel ?? '', control.value ?? ''];
  const words = labels.map(label => String(label).replace(/^\P{L}+|\P{L}+$/gu, ''));
  if (!words.some(each => LEADS_ON.test(each)) && !ARROW.test(labels[0])) return false;
  const pager = control.parentElement?.closest(':not(li)');
  const numbers = [...pager?.querySelectorAll(REAL_LINK) ?? []].filter(link => /^\d+$/.test(labelOf(link)));
  const submitsInput = control.form?.querySelector('input:not([type=hidden], [type=submit]), textarea');
  return !numbers.length && !submitsInput && !document.querySelector('[rel~=next][href]');
}

const isCard = element => takesClicks(element) && labelOf(element).length > 3
  && !element.querySelector(`${REAL_LINK}, input, pre, ${WIDGET}`)
  && ![element.nextElementSibling, ...element.children].some(isFolded);

function ownSelector(element) {
  if (/^\D+$/.test(element.id)) return '#' + CSS.escape(element.id);
  return [element.localName, ...[...element.classList].slice(0, 2).map(CSS.escape)].join('.');
}

// A bare name would match other controls on other pages.
function selectorOf(element) {
  const own = ownSelector(element), parent = element.parentElement;
  const isTelling = own !== element.localName && findAll(own).length === 1;
  if (!parent || element === document.body || isTelling) return own;
  const place = [...parent.children].indexOf(element) + 1;
  return `${selectorOf(parent)} > ${own}${element.nextElementSibling ? `:nth-child(${place})` : ':last-child'}`;
}

// A selector and a label for the first, other than those that the crawl is told to press.
function unpressedControl(pressed) {
  const isCandidate = element => !element.disabled && element.ariaDisabled !== 'true'
    && !element.closest(`${REAL_LINK}, ${WIDGET}`) && element.checkVisibility({visibilityProperty: true})
    && !(pressed && (element.closest(pressed) || element.querySelector(pressed)));
  const buttons = findAll('button, a, [role=button], input[type=button], input[type=submit]');
  const boxes = findAll('div, li, tr, article, section, span, [role=link]').filter(takesClicks);
  const next = [...buttons, ...boxes].find(each => isCandidate(each) && leadsOn(each));
  if (next) return [selectorOf(next), labelOf(next) || next.value];
  const groups = new Map();
  for (const card of boxes.filter(each => each.localName !== 'span' && isCandidate(each) && isCard(each))) {
    const labels = groups.get(kindOf(card)) ?? new Set();
    groups.set(kindOf(card), labels.add(labelOf(card)));
    if (labels.size >= MIN_CARDS) return [ownSelector(card), [...labels][0]];
  }
  return null;
}
