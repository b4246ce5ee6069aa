export { sourceReader as flatBuffersReader } from "../source/reader.js";
