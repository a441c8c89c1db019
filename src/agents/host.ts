// Hosting hooks: what an agent's hook payload says, in words that are the same for every agent.

export type HookCall = {
  /** As the agent gave it. Empty where the payload names none. */
  session: string;
  transcript: string;
  /** Where the agent was launched. Unlike the payload's `cwd`, it does not follow the agent's `cd`. */
  launchDir: string;
  /** Why a session starts: startup, resume, clear, compact or fork. */
  source: string;
  /** The process of the agent, where it is known. */
  pid?: number;
};
