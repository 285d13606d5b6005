/** The repository that `npm start -- --repo PATH` offers. It lives on the machine, and its results stay there. */
export const LOCAL_REPOSITORY = "local";

/** The most text in one result. A command's whole output stays on the machine, for `output` to read. */
export const MAX_RESULT_BYTES = 50 * 1024;
export const MAX_FILE_BYTES = 1024 * 1024;
export const MAX_TIMEOUT_MS = 6 * 3600_000;
