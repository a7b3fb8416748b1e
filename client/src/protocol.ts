/** What the server and the extension say to each other beyond standard LSP. */
import type { Location } from "vscode-languageclient";

/** Worst first. */
export const STATES = ["misaligned", "stale", "unreadable", "unverified", "aligned"] as const;
export type State = (typeof STATES)[number];

/** `optmd/states`: sent for each file of a pair after each analysis. */
export interface States {
  uri: string;
  /** Null once the file is no longer half of a pair. */
  problem: string | null;
  marks: { line: number; state: State }[];
  counts: Partial<Record<State, number>>;
  /** Errors and warnings, with those that belong to no anchor. */
  findings: number;
  /** The errors and warnings that belong to no anchor, such as a sentence with no code. */
  unsettled?: number;
}

/** `optmd/chat`: the server asks the editor's own chat model. */
export interface Chat {
  messages: { role: "system" | "user" | "assistant"; content: string }[];
}

/** The answer to `optmd/report`: all that the panel shows. `optmd/reportChanged` outdates it. */
export interface Report {
  title: string;
  /** Why the script cannot be read just now. */
  obstacle: string | null;
  passages: Passage[];
  answer: Answer | null;
}

export interface Passage {
  text: string;
  location: Location;
  findings: string[];
  anchors: Anchor[];
}

export interface Anchor {
  id: string;
  state: State;
  english: string;
  latex: string;
  location: Location;
}

export interface Answer {
  headline: string;
  /** Why the plan may not be the problem's. */
  caution: string;
  notes: string[];
  stale: boolean;
  /** The first `labels` columns hold labels, and the rest values. */
  tables: {
    title: string;
    columns: string[];
    rows: string[][];
    labels: number;
    footnote: string;
  }[];
  /** `tightness` runs from 0 (far from its limit) to 1 (binding). */
  constraints: { label: string; tightness: number; note: string; location: Location }[];
}
