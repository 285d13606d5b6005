/** The MCP servers and coding agents that a Ticket may use: the deployment's, and its machine's. */
import type { Program } from "../protocol/frames.ts";
import type { Session } from "./context.ts";

const onMachine = ({ store }: Session, kind: "servers" | "agents"): Program[] =>
  store.briefing.ticket.mandate.repositories.some(({ pull }) => pull?.fork)
    ? []
    : (store.briefing.machine?.[kind] ?? []);

export const agentsOf = (session: Session): Program[] => onMachine(session, "agents");

export function serversOf(session: Session): Program[] {
  const remote = session.store.briefing.hasTeamServers ? Object.entries(session.settings.MCP_SERVERS) : [];
  const local = onMachine(session, "servers").filter(({ name }) => !remote.some(([taken]) => taken === name));
  return [...remote.map(([name, { about }]) => ({ name, about })), ...local];
}

export const named = (programs: Program[]): string =>
  programs.map(({ name, about }) => (about ? `${name} (${about})` : name)).join(", ");

/** A line for each kind that there is. */
export function describePrograms(session: Session): string[] {
  const [servers, agents] = [named(serversOf(session)), named(agentsOf(session))];
  return [
    servers && `Servers: ${servers}. use {"tool": NAME} lists one's tools.`,
    agents &&
      `Coding agents: ${agents}. If a member or a guide asks for one, hand it the work with the tool agent {"name", "note"}.`,
  ].filter(Boolean);
}
