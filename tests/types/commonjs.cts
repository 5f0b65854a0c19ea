import dm = require("floorkeeper/dm");

export const mode: dm.Mode = dm.initialState("dm").mode;
