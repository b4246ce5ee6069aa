export { sourceReader as tableGenReader } from "../source/reader.js";
