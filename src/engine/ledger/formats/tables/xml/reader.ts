export { sourceReader as xmlReader } from "../source/reader.js";
