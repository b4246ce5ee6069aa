export { sourceReader as csvReader } from "../source/reader.js";
