import { expect, expectAccessible, part, test } from "./support/index.js";

function startSubagent(run, description) {
  const call = run.call("Agent", { description });
  const identity = { agentId: `agent-${call.id}`, parentToolUseId: call.id, subagentType: "explorer" };
  run.emit("subagent.start", { ...identity, description });
  return {
    call,
    inside: { parentToolUseId: call.id },
    end: (status, summary) => run.emit("subagent.complete", { ...identity, status, summary }),
  };
}

test("subagents work live inside their own calls, and their text stays out", async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  const [north, south] = ["Search north", "Search south"].map((task) => startSubagent(run, task));
  const reading = run.call("Read", { file_path: "north.md" }, north.inside);
  run.tool("Read", { file_path: "south.md" }, "Warm", south.inside).text("Private musing", south.inside);
  await expect(chat.part("subagent-progress")).toHaveText(["Running: Reading north.md", "Running: Read south.md"]);
  await expect(chat.part("tool-call")).toContainText(["Search north", "Search south"]);

  await chat.part("tool-summary").getByText("Search north").click();
  await part(chat.part("subagent"), "tool-label").click();
  reading.complete("Cold");
  run.tool("Bash", { command: "date" }, "Monday", north.inside);
  await expect(part(chat.part("subagent"), "tool-label")).toHaveText(["Read north.md", "date"]);
  await expect(part(chat.part("subagent"), "file-view")).toContainText("Cold");
  await expectAccessible(page);

  north.end("completed", "It is cold.");
  south.end("failed");
  for (const { call } of [north, south]) call.complete("Returned");
  run.text("Finished.").done();
  await expect(chat.part("subagent-progress")).toHaveText(["2 tools", /1 tool\s*Failed/]);
  await expect(chat.part("subagent")).toContainText("It is cold.");
  await expect(chat.replies).toHaveText(["Finished."]);
  await chat.part("tool-group-title").click();
  await expect(chat.part("tool-group")).toContainText("1 failed");
});

test("task calls make a checklist, and neither rows nor a break in the group", async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  const create = (id, input) => run.call("TaskCreate", input).complete("Created", { toolUseResultSidecar: { task: { id } } });
  run.tool("Bash", { command: "ls" });
  create("a", { subject: "Write the fix", activeForm: "Writing the fix" });
  create("b", { subject: "Run the tests", description: "Both suites" });
  run.tool("TaskUpdate", { taskId: "a", status: "in_progress" }).tool("Bash", { command: "pwd" });
  await expect(chat.part("task", { status: "in-progress" })).toContainText("Writing the fix");
  await expect(chat.part("tool-group-title")).toHaveText(["2 steps"]);

  await chat.part("task", { status: "pending" }).click();
  run.tool("TaskUpdate", { taskId: "a", status: "completed" }).done();
  await expect(chat.part("task")).toHaveText([/Write the fix\s*Done/, /Run the tests\s*To do\s*Both suites/]);
  await expect(chat.part("tasks-progress")).toHaveText("1 of 2 done");
  await expectAccessible(page);
});

test("a reply ends with the files that it really changed", async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  const edit = (file_path, old_string, new_string) => run.call("Edit", { file_path, old_string, new_string });
  run.tool("Write", { file_path: "docs/new.txt", content: "one\ntwo\n" });
  edit("docs/new.txt", "two", "three").complete();
  edit("old.txt", "a\nb", "a").complete();
  edit("locked.txt", "a", "b").fail("Read-only");
  run.text("Finished.");
  await expect(chat.replies).toHaveText(["Finished."]);
  await expect(chat.part("files-changed")).toHaveCount(0);

  run.done();
  await chat.part("files-changed").getByText("2 files changed +3 −2").click();
  await expect(chat.part("changed-file")).toContainText([/new\.txt.*\+3 −1/, /old\.txt.*\+0 −1/]);
  await expect(chat.part("diff-line", { kind: "add" })).toHaveText(["one", "two", "three"]);
  await expectAccessible(page);
});
