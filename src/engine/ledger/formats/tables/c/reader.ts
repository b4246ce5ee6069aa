export { sourceReader as cReader } from "../source/reader.js";
