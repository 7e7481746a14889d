"""The report's style sheet. Most of its colours are the charts'."""

from pagecrawl.reports import charts

STYLE = (
    charts.STYLE
    + """
:root { color-scheme: light dark; --ground: #f2f4f7; }
@media (prefers-color-scheme: dark) { :root { --ground: #10151c; } }
* { box-sizing: border-box; }
body { max-width: 62rem; margin: 0 auto; padding: clamp(.75rem, 3vw, 2rem); display: grid;
       grid-template-columns: minmax(0, 1fr); gap: .75rem; overflow-wrap: anywhere;
       font: 15px/1.45 system-ui, sans-serif; background: var(--ground); color: var(--ink); }
h1 { margin: 0; font-size: 1.6rem; }
h2, figcaption { margin: 0 0 .6rem; font-size: 1.05rem; font-weight: 600; }
a { color: var(--main); text-decoration: none; }
a:hover { text-decoration: underline; }
header p, .note, footer, small, dt, th, h2 span, nav span { color: var(--faint); }
header p, .note { margin: .4rem 0 0; }
h2 span, nav span { margin-left: .4em; font-weight: 400; }
section, figure, dl div, nav a { margin: 0; padding: 1rem; background: var(--paper);
                                 border: 1px solid var(--rule); border-radius: 8px; }
.warnings { margin: 0; padding: .75rem 1rem .75rem 2rem; background: var(--paper);
            border: 1px solid var(--warn); border-left-width: 6px; border-radius: 8px; }
.warnings li + li { margin-top: .4rem; }
code { display: inline-block; padding: 0 .3em; border-radius: 4px; background: var(--ground);
       user-select: all; }
b { margin-right: .3em; font-weight: 600; }
.empty { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 1rem; padding-block: .5rem; }
.empty h2, .empty .note { margin: 0; }
.map { display: grid; grid-template-columns: 3fr 2fr; gap: 2rem; align-items: start; }
.map small { display: inline; margin-left: .6em; }
.charts { display: grid; gap: .75rem; }
dl { display: flex; flex-wrap: wrap; gap: .5rem; margin: 0; }
dl div { flex: auto; padding: .5rem 1rem; }
dt { font-size: .8rem; white-space: nowrap; }
dd { margin: 0; font-size: 1.25rem; font-weight: 600; }
.charts { grid-template-columns: 1fr 1fr; }
.chart { display: block; width: 100%; overflow: visible; }
nav { display: flex; flex-wrap: wrap; gap: .4rem; }
nav a { padding: .25rem .75rem; border-radius: 1rem; font-size: .875rem; }
table { width: 100%; border-collapse: collapse; }
table + table, details + table, .note + table { margin-top: 1rem; }
th, td { padding: .4rem 0; text-align: left; vertical-align: top; }
th { font-size: .875rem; font-weight: 400; }
td, summary { border-top: 1px solid var(--rule); }
th + th, td + td { width: 1%; padding-left: 1rem; text-align: right; white-space: nowrap;
                   font-variant-numeric: tabular-nums; }
small { display: block; font-size: .85rem; }
summary { padding: .4rem 0; color: var(--main); cursor: pointer; }
footer { text-align: center; font-size: .85rem; }
@media (max-width: 42rem) {
  .charts, .map { grid-template-columns: 1fr; }
  .map .chart { font-size: 11px; }
  .chart { font-size: 14px; }
  h1 { font-size: 1.3rem; }
  section, figure { padding: .75rem; }
}
"""
)
