export { sourceReader as protoReader } from "../source/reader.js";
