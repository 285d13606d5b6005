/** The repository that `npm start -- --repo PATH` offers. It lives on the machine, and its results stay there. */
export const LOCAL_REPOSITORY = "local";

/** The most text in one result. A command's whole output stays on the machine, for `output` to read. */
export const MAX_RESULT_BYTES = 50 * 1024;
export const MAX_FILE_BYTES = 1024 * 1024;
export const MAX_CHANGED_FILES = 200;
export const MAX_TIMEOUT_MS = 6 * 3600_000;

/** Between a server's name and its tool's. Providers allow no dot in the name of a call. */
export const SERVER_MARK = "__";
/** What a coding agent is given: so many of the members' messages, each at most this long. */
export const MAX_AGENT_MESSAGES = 20;
export const MAX_PROMPT_CHARS = 13_000;
/** MCP servers, or coding agents, that one machine may offer. */
export const MAX_PROGRAMS = 50;
export const MAX_DIFF_CHARS = 200_000;
