import { bundle } from "../../src/local/runtime.ts";

// Once, before the test files would race to do it.
export default () => void bundle();
