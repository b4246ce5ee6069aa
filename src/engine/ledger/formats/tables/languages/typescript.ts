export { sourceReader as typeScriptReader } from "../source/reader.js";
