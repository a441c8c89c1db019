export { readUnmergedBranches } from "../project/merged-entries.ts";
