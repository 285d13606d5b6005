import { startGitHub } from "../stand-ins/github/index.ts";
import { contract } from "./contract.ts";

contract(startGitHub, ["direct", "files"]);
