export { sourceReader as rustReader } from "../source/reader.js";
