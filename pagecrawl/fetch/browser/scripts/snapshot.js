// The page as HTML that a parser without scripts reads as the browser shows it.

const shadowOf = node => shadowRoots.get(node) ?? node.shadowRoot;

// A copy in which shadow trees stand in their hosts, and each slot holds what it shows.
// `rows` says what is to stand before an element.
function flattened(node, rows) {
  const copy = copies.importNode(node, node.localName === 'template');
  const shadow = shadowOf(node);
  const assigned = node.localName === 'slot' ? node.assignedNodes?.() ?? [] : [];
  for (const child of assigned.length ? assigned : (shadow ?? node).childNodes) {
    for (const row of rows?.get(child) ?? []) copy.appendChild(row);
    // Out of its shadow tree, a style would apply to the whole page.
    if (!(shadow && child.localName === 'style')) copy.appendChild(flattened(child, rows));
  }
  return copy;
}

// Some routers write a section as "#/route?id=heading". It is no page of its own.
function respellSections(root) {
  const section = /^([^#]*#[/!][^?#]*)\?id=([^&#]+)$/;
  const links = [...root.querySelectorAll('a[href*="?id="]')];
  const leadsToItsHeading = link => {
    const id = section.exec(link.getAttribute('href'))?.[2];
    const heading = link.closest('h1, h2, h3, h4, h5, h6');
    return id && heading && [heading.id, encodeURIComponent(heading.id)].includes(id);
  };
  if (!links.some(leadsToItsHeading)) return;
  for (const link of links) link.setAttribute('href', link.getAttribute('href').replace(section, '$1#$2'));
}

function addLinksThatAreGone(root) {
  const present = new Set([...root.querySelectorAll('a[href]')].map(a => a.getAttribute('href')));
  const box = copies.createElement('nav');
  box.hidden = true;
  for (const [href, link] of earlierLinks) {
    if (!present.has(href)) box.append(copies.importNode(link));
  }
  for (const href of leads) box.appendChild(copies.createElement('a')).setAttribute('href', href);
  if (box.firstChild) (root.querySelector('body') ?? root).append(box);
}

// Rules that scripts have put straight into style sheets are in no element's text.
function addScriptedStyles(root) {
  const unwritten = findAll('style').filter(
    style => style.sheet && style.getRootNode() === document && !style.textContent.trim());
  for (const sheet of [...unwritten.map(style => style.sheet), ...document.adoptedStyleSheets]) {
    const style = (root.querySelector('head') ?? root).appendChild(copies.createElement('style'));
    const rules = [...sheet.cssRules].map(rule => rule.cssText).join('\n');
    style.textContent = rules.replaceAll('</', '<\\/');
  }
}

// Null if it has more than `limit` characters.
function snapshot(limit, withStyles) {
  if (!openedUrl.startsWith('http')) throw 'the page left its tab';
  if (!document.documentElement) throw 'a script removed the whole page';
  if (document instanceof XMLDocument && document.querySelector('parsererror')) {
    throw 'it is not well-formed XHTML';
  }
  const rows = placesOfLostRows();
  const hasShadows = shadowRoots.size || [...document.querySelectorAll('*')].some(shadowOf);
  const root = hasShadows || rows.size
    ? flattened(document.documentElement, rows) : copies.importNode(document.documentElement, true);
  for (const row of rows.get(null) ?? []) (root.querySelector('body') ?? root).append(row);
  // Here, unlike in the page, the text of a <noscript> would be written out escaped.
  for (const fallback of root.querySelectorAll('noscript')) fallback.remove();
  addLinksThatAreGone(root);
  respellSections(root);
  if (withStyles) addScriptedStyles(root);
  if (withoutFragment(location.href) !== openedUrl && !root.querySelector('base[href]')) {
    const base = copies.createElement('base');  // a router has changed what relative links mean
    base.setAttribute('href', withoutFragment(location.href));
    (root.querySelector('head') ?? root).prepend(base);
  }
  const html = `<!DOCTYPE html>\n${root.outerHTML}`;
  return html.length > limit ? null : html;
}
