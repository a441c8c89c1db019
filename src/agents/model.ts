// Calling a model: one question to an agent's own client, with no tools, hooks, memory or saved session.
import type { Env } from "../base/process.ts";
import type { Settings } from "./claude/settings.ts";

export type BackendName = "claude" | "codex";

export type Backend = {
  /** The agent's name, which is also its program's. */
  name: BackendName;
  title: string;
  /** Names the program where it is not on PATH. */
  variable: string;
  /** The oldest version of the client on which the call is known to work. */
  minVersion: string;
  /** The program that is running this hook. */
  findRunning?: (env: Env) => string | undefined;
  /** The program, in the places where its installers put it. */
  findOffPath?: (env: Env) => string | undefined;
};

/** How to run a client for one project. */
export type Client = {
  program: string;
  /** A private folder, with nothing for the client to load. */
  dir: string;
  env: Env;
  timeoutSeconds: number;
  root: string;
  /** The project's settings, which may name a credential. A later file wins. */
  settings: Settings[];
  /** Whether the user wrote a settings file. One that came with a clone may not choose a command or an address. */
  isOwn: (settings: Settings) => boolean;
};

export type Request = { model: string; systemFile: string; prompt: string; schema: object };

export type Spent = { tokens: number; costUsd: number };
/** `bad` is the fault of this request or its reply, and may never mend; `outage` would hit any request. */
export type Failed = { kind: "bad" | "outage"; cause: string; timedOut?: boolean };
export type Reply = Spent & ({ kind: "ok"; output: unknown } | Failed);

/** Who pays for the calls, as a sentence. Anything but `ok` comes with a cure. */
export type Payer = { status: "ok" | "warning" | "fault"; message: string; cure?: string };

export type Driver = {
  /** Why nothing may be sent, where the call would not be paid by the credential that the project's sessions use. */
  findRefusal?: (client: Client) => string | undefined;
  call: (client: Client, request: Request) => Promise<Reply>;
  /** It calls no model. Ask it only of a client of `minVersion` or later. */
  findPayer: (client: Client) => Promise<Payer>;
};
