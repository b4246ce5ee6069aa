export { sourceReader as pythonReader } from "../source/reader.js";
