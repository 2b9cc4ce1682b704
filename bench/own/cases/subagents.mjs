// Many calls, made by the agent itself or by ten subagents at once.
import { setTimeout as sleep } from "node:timers/promises";
import { part } from "../../src/contenders.mjs";
import { startCpuMeter } from "../../src/meter.mjs";
import { pace } from "../../src/server.mjs";
import { toolCalls } from "../../src/tools.mjs";
import { SETTLE_MS } from "../../src/trial.mjs";
import { ask, click, untilThereAre, warmUp } from "../stage.mjs";
/** @import { Case, Trial } from "../rows.mjs" */
/** @import { Run } from "../stage.mjs" */

const ROW = part("tool-label");

/** @param {Run} run @param {number} index */
function startSubagent(run, index) {
  const description = `Part ${index}`;
  const call = run.call("Agent", { description });
  const identity = { agentId: `agent-${index}`, parentToolUseId: call.id };
  run.emit("subagent.start", { ...identity, description });
  function end() {
    run.emit("subagent.complete", { ...identity, status: "completed", summary: "Done" });
    call.complete("Done");
  }
  return { inside: { parentToolUseId: call.id }, end };
}

/** @param {number} count @returns {Trial} */
const sharedAmong = (count) => ({
  async measure(stage) {
    await warmUp(stage);
    const [calls, total] = [toolCalls(stage.random, 100), 100 * stage.size];
    const { run, end } = await ask(stage);
    const readCpu = await startCpuMeter(stage.cdp);
    const agents = Array.from({ length: count }, (_, index) => startSubagent(run, index));
    const steps = Array.from({ length: total }, (_, index) => {
      const { name, input, output } = calls[index % calls.length];
      let call;
      return [() => (call = run.call(name, input, agents[index % count]?.inside)), () => call.complete(output)];
    });
    await pace(steps.flat(), (due) => due.forEach((step) => step()));
    for (const agent of agents) agent.end();
    await end();
    await sleep(SETTLE_MS);
    const { cpu } = await readCpu();

    await click(stage, part("tool-group-title"), ROW);
    await untilThereAre(stage, ROW, count || total);
    if (count > 0) {
      const inner = `${part("subagent")} ${ROW}`;
      await click(stage, ROW, inner);
      await untilThereAre(stage, inner, total / count);
    }
    return { cpu };
  },
});

/** @type {Case} */
export const subagents = {
  trials: { flat: sharedAmong(0), nested: sharedAmong(10) },
  rows: [{ title: "100 calls among ten / in one group", trial: "nested", figure: "cpu", baseline: "flat", target: 1.3 }],
};
