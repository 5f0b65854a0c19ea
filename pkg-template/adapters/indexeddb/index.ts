export { deleteIndexedDbSession, type IndexedDbStorage, openIndexedDbStorage } from "./storage.js";
