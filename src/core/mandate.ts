import { LOCAL_REPOSITORY } from "../protocol/jobs.ts";
import { type Audience, audienceAt, repositoryOf, sourceOfRepository, widened } from "./audience.ts";
import { type Books, refuse } from "./books.ts";
import { inTeam, isMemberAt, mayWorkOn } from "./people.ts";
import type { Mandate, MandatedRepository, Person, Ticket, Trigger } from "./records.ts";
import { ruleLapse } from "./rules/standing.ts";

export const MAX_REPOSITORIES = 5;

export interface Scope {
  repositories?: string[];
  labels?: string[];
  fromCheckout?: boolean;
}

export const newBranch = (books: Books, ticketId: string): string =>
  `frontdesk/${ticketId}-${books.entropy.slice(0, 6)}`;

/** The repositories that a request is about: those named, or else the only ones that it can mean. */
export function repositoriesFor(books: Books, trigger: Trigger, named?: string[]): string[] {
  if (named) return [...new Set(named.map((name) => name.trim().toLowerCase()))];
  const here = repositoryOf(trigger.source);
  if (here) return [here];
  const { teamRepositories, hasLocalRepository } = books.policy;
  const words = new Set(trigger.text.toLowerCase().match(/[\w-]+\/[\w.-]*[\w-]/g));
  const mentioned = teamRepositories.filter((name) => words.has(name));
  if (mentioned.length > 0) return mentioned;
  const usual = books.must("sources", trigger.source).repository ?? (hasLocalRepository ? LOCAL_REPOSITORY : null);
  if (usual) return [usual];
  if (teamRepositories.length <= 1) return teamRepositories;
  return refuse("Give `repositories` ([] if the work needs none), or ask the sender which one is meant.");
}

/** The same words for a repository that does not exist and one that is out of reach, so that neither is revealed. */
export const outOfReach = (name: string): never =>
  refuse(`The sender cannot have work done in ${name} from here. Tell them so.`);

function checkReach(books: Books, person: Person, trigger: Trigger, name: string): void {
  const source = sourceOfRepository(name);
  if (!mayWorkOn(books, person, name)) outOfReach(name);
  if (source === trigger.source) return;
  const isPublic = name !== LOCAL_REPOSITORY && (books.get("sources", source) ?? outOfReach(name)).readers === "public";
  if (!isPublic && (trigger.audience === "public" || !inTeam(books, person))) outOfReach(name);
}

export function grant(books: Books, ticketId: string, trigger: Trigger, person: Person, scope: Scope): Mandate {
  const names = repositoriesFor(books, trigger, scope.repositories);
  if (names.length > MAX_REPOSITORIES) refuse(`A Ticket has at most ${MAX_REPOSITORIES} repositories.`);
  for (const name of names) checkReach(books, person, trigger, name);
  const { pull } = books.must("threads", trigger.threadId);
  const repositories = names.map((name): MandatedRepository => {
    if (!pull || sourceOfRepository(name) !== trigger.source) return { name, branch: newBranch(books, ticketId) };
    return { name, branch: pull.fork ? newBranch(books, ticketId) : pull.head, pull };
  });
  const sources = [trigger.source, ...names.filter((name) => name !== LOCAL_REPOSITORY).map(sourceOfRepository)];
  return {
    personId: person.id,
    triggerId: trigger.id,
    repositories,
    outlets: outletsNow(books, sources),
    budget: books.policy.ticketBudget,
    maxSteps: books.policy.maxSteps,
    labels: scope.labels ?? [],
    fromCheckout: scope.fromCheckout ?? false,
  };
}

export function outletsNow(books: Books, sources: string[]): Record<string, Audience> {
  return Object.fromEntries(books.find("sources", "id", sources).map(({ id }) => [id, audienceAt(books, id)]));
}

function askerLapse(books: Books, { mandate, threadId }: Ticket): string | undefined {
  const person = books.must("people", mandate.personId);
  const mayAsk = isMemberAt(books, person, books.must("threads", threadId).source);
  const hasAccess = mayAsk && mandate.repositories.every(({ name }) => mayWorkOn(books, person, name));
  return hasAccess ? undefined : "the person who asked for it no longer has access";
}

/** Why the Mandate does not hold against today's people, Rules and readers, if it does not. */
export function lapse(books: Books, ticket: Ticket): string | undefined {
  const { mandate } = ticket;
  const reason = mandate.rule ? ruleLapse(books, ticket, mandate.rule) : askerLapse(books, ticket);
  if (reason) return reason;
  const now = outletsNow(books, Object.keys(mandate.outlets));
  const hasWidened = Object.entries(mandate.outlets).some(([source, then]) => widened(then, now[source] ?? then));
  return hasWidened ? "more people can now read where it writes" : undefined;
}
