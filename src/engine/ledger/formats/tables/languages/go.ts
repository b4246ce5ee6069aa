export { sourceReader as goReader } from "../source/reader.js";
