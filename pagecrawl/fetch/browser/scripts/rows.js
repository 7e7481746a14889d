// A long list may keep only its visible rows in the page, and a click may replace them.
// Whatever is under half as high as its scrolling box counts as a row, and is known by its text.

const lostRows = new Map();  // by text, in the order of their loss
const knownRows = new WeakMap();  // by element: its latest text, and a copy from that time
const copies = document.implementation.createHTMLDocument();  // in which nothing loads or runs

const isScrollingBox = box => box.scrollHeight > box.clientHeight + 1
  && /auto|scroll/.test(getComputedStyle(box).overflowY);
const childrenOf = node => [...shadowOf(node)?.childNodes ?? [], ...node.childNodes];
const kindOf = element => `${element.localName} ${element.classList[0]} ${element.id}`.replace(/\d+/g, '');

// A line break follows each piece, so that "row 1" is not found in "row 12".
function textOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data.trim() && node.data.trim() + '\n';
  if (node.localName === 'img') return node.getAttribute('src') + '\n';
  return /^(script|style)$/.test(node.localName) ? '' : childrenOf(node).map(textOf).join('');
}

// With a `control`, the view is of all that a click on it may replace, in inner boxes too.
function viewOf(box, control) {
  const isPage = box === document.scrollingElement;
  const origin = (isPage ? 0 : box.getBoundingClientRect().top) - box.scrollTop;
  const rows = [];
  (function walk(parent, place) {
    for (const element of childrenOf(parent).filter(node => node instanceof Element)) {
      const {top, bottom, height} = element.getBoundingClientRect();
      const {position} = getComputedStyle(element);
      const isElsewhere = position === 'fixed' || (element !== document.body && isScrollingBox(element));
      if (element === control || (isElsewhere && !control)) continue;
      const isShort = height && Math.max(height, element.scrollHeight) < box.clientHeight / 2;
      if (!isShort || element.contains(control ?? null)) {
        walk(element, `${place} ${element.localName}`);
      } else if (position !== 'sticky') {
        const text = textOf(element);
        if (knownRows.get(element)?.text !== text) knownRows.set(element, {text, copy: flattened(element)});
        if (text) rows.push({...knownRows.get(element), element, place, top: top - origin, bottom: bottom - origin});
      }
    }
  })(box, '');
  return {box, control, rows, edits, text: '\n' + textOf(box)};
}

const hasText = view => {
  const texts = new Set(view.rows.map(row => row.text));
  return row => texts.has(row.text) || view.text.includes('\n' + row.text);
};

// Not a row that has merely changed while scrolling, nor a lone word such as "Loading".
function rowsLost(before, after) {
  const isStillThere = hasText(after), wasThere = hasText(before);
  const gone = before.rows.filter(row => !isStillThere(row));
  if (!gone.length) return gone;
  const fresh = after.control ? [] : after.rows.filter(row => !wasThere(row));
  const kinds = new Map();
  for (const {copy} of [...before.rows, ...fresh]) kinds.set(kindOf(copy), kinds.has(kindOf(copy)));
  return gone.filter(row => (kinds.get(kindOf(row.copy)) || /\n./.test(row.text))
    && !fresh.some(other => other.top < row.bottom - 2 && row.top < other.bottom - 2));
}

function keepRows(rows, {box, control}) {
  for (const row of rows) if (!lostRows.has(row.text)) lostRows.set(row.text, {...row, box, control});
}

// The copies that are to stand before each element: the first row that is left of their list.
// Those whose list is gone are under `null`.
function placesOfLostRows() {
  const places = new Map(), lists = new Map();
  const isBack = hasText({rows: [], text: lostRows.size ? '\n' + textOf(document.documentElement) : ''});
  for (const row of [...lostRows.values()].filter(row => !isBack(row))) {
    if (!lists.has(row.box)) lists.set(row.box, new Map());
    const anchors = lists.get(row.box);
    if (!anchors.has(row.place)) {
      const left = viewOf(row.box, row.control).rows;
      anchors.set(row.place, left.find(each => each.place === row.place && each.bottom > row.top + 2)?.element);
    }
    const anchor = anchors.get(row.place) ?? null;
    if (!places.has(anchor)) places.set(anchor, []);
    places.get(anchor).push(row.copy);
  }
  return places;
}
