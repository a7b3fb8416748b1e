/** The panel's page. Users' text only ever becomes text nodes. */
import katex from "katex";
import type { Location } from "vscode-languageclient";
import type { Anchor, Answer, Passage, Report } from "../src/protocol";

const editor = acquireVsCodeApi();

type Child = Node | string | false | null;

function element(tag: string, classes: string, ...children: Child[]): HTMLElement {
  const node = document.createElement(tag);
  node.className = classes;
  node.append(...children.filter((child) => child !== false && child !== null));
  return node;
}

function link(location: Location, classes: string, ...children: Child[]): HTMLElement {
  const button = element("button", classes, ...children);
  button.addEventListener("click", () => editor.postMessage(location));
  return button;
}

// Typeset only when scrolled near: a long problem has hundreds of formulas.
const sources = new WeakMap<Element, string>();
const typesetter = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      typesetter.unobserve(target);
      const options = { throwOnError: false, strict: false, displayMode: true, fleqn: true };
      katex.render(sources.get(target) ?? "", target as HTMLElement, options);
    }
  },
  { rootMargin: "100%" },
);

function maths(latex: string): HTMLElement {
  const node = element("span", "maths");
  sources.set(node, latex);
  typesetter.observe(node);
  return node;
}

function anchorView({ id, state, english, latex, location }: Anchor): HTMLElement {
  const label = element("span", `label ${state}`, state);
  const view = link(location, "anchor", latex ? maths(latex) : element("span", "", english), label);
  view.title = `${english} (${id})`;
  return view;
}

function passageView({ text, location, findings, anchors }: Passage): HTMLElement {
  return element(
    "li",
    "passage",
    link(location, "sentence", text),
    ...anchors.map(anchorView),
    ...findings.map((message) => element("p", "finding", message)),
  );
}

function tableView(table: Answer["tables"][number]): HTMLElement {
  const { title, columns, rows, labels, footnote } = table;
  // A column with no name holds remarks.
  const align = (column: number) => (column >= labels && columns[column] ? "number" : "");
  const row = (tag: string, cells: string[]) =>
    element("tr", "", ...cells.map((cell, column) => element(tag, align(column), cell)));
  return element(
    "figure",
    "",
    element("figcaption", "", title),
    element("table", "", row("th", columns), ...rows.map((cells) => row("td", cells))),
    element("p", "footnote", footnote),
  );
}

function barView({ label, tightness, note, location }: Answer["constraints"][number]): HTMLElement {
  const bar = element("span", tightness >= 1 ? "bar binding" : "bar");
  bar.style.width = `${100 * tightness}%`;
  const track = element("span", "track", bar);
  return link(location, "tightness", element("code", "", label), track, element("span", "", note));
}

function answerView(answer: Answer): HTMLElement {
  const { headline, caution, notes, stale, tables, constraints } = answer;
  return element(
    "section",
    stale ? "answer outdated" : "answer",
    stale && element("p", "notice", "Stale: the files have changed since. Solve again."),
    caution !== "" && element("p", "notice", caution),
    element("p", "headline", headline),
    ...notes.map((note) => element("p", "", note)),
    element("div", "tables", ...tables.map(tableView)),
    constraints.length > 0 && element("h2", "", "How tight each constraint is"),
    element("div", "chart", ...constraints.map(barView)),
  );
}

/** The warnings may all be below the fold, under a screen of green. */
function warningsView(passages: Passage[]): Child {
  const button = element(
    "button",
    "notice warnings",
    "Not all is settled. Show the first warning.",
  );
  button.addEventListener("click", () =>
    document.querySelector(".finding")?.scrollIntoView({ block: "center" }),
  );
  return passages.some(({ findings }) => findings.length > 0) && button;
}

// Views are kept while their passages are unchanged, so that typing causes no flicker.
let shown = { problem: "", views: new Map<string, HTMLElement>() };

function show(problem: string, { title, obstacle, passages, answer }: Report): void {
  editor.setState(problem);
  if (!obstacle || problem !== shown.problem) {
    const views = new Map<string, HTMLElement>();
    for (const passage of passages) {
      const key = JSON.stringify(passage);
      views.set(key, shown.views.get(key) ?? passageView(passage));
    }
    shown = { problem, views };
  }
  const page = element(
    "main",
    "",
    element("h1", "", title),
    !obstacle && warningsView(passages),
    answer && answerView(answer),
    element(
      "section",
      obstacle ? "outdated" : "",
      element("h2", "", "What the code says"),
      obstacle !== null && element("p", "notice", `Stale: ${obstacle}`),
      element("ol", "", ...shown.views.values()),
    ),
  );
  document.querySelector("main")?.replaceWith(page);
}

window.addEventListener("message", ({ data }: MessageEvent<{ problem: string; report: Report }>) =>
  show(data.problem, data.report),
);
editor.postMessage("ready");
