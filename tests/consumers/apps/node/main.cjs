const { runScenario } = require("../scenario.cjs");

runScenario(require("floorkeeper/voice"), require("floorkeeper/dm")).then(console.log);
