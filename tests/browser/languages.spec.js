import { expect, test } from "./support/index.js";

test("each spelling finds its language, and the widget's lang follows", { tag: "@firefox" }, async ({ openChat }) => {
  const expected = { "zh-HK": ["zh-TW", "傳送"], ja: ["ja-JP", "送信"], fr: ["en-US", "Send"] };
  for (const [locale, [lang, send]] of Object.entries(expected)) {
    const chat = await openChat({ locale });
    await expect(chat.part("chatbot")).toHaveAttribute("lang", lang);
    await expect(chat.part("send")).toHaveAccessibleName(send);
  }
});

test.describe("in a Traditional Chinese browser", () => {
  test.use({ locale: "zh-Hant-TW" });

  test("with no locale, the browser's is used", async ({ openChat }) => {
    await expect((await openChat()).part("chatbot")).toHaveAttribute("lang", "zh-TW");
  });
});

test("in Japanese, no English is left in the text or the names", { tag: "@firefox" }, async ({ asgard, openChat }) => {
  const chat = await openChat({ locale: "ja-JP" });
  await chat.send("一");
  const failing = await asgard.nextRun();
  failing.thinking("考").text("答").error("障害");
  await chat.part("error").waitFor();
  const everything = () =>
    chat.part("chatbot").evaluate((root) => {
      const names = [...root.querySelectorAll("*")].flatMap((element) =>
        ["aria-label", "title", "placeholder"].map((name) => element.getAttribute(name)),
      );
      return [root.textContent, ...names].join(" ").replaceAll("Markdown", "");
    });
  const foreign = /[a-z]{3,}|[\u2068\u2069]/;
  expect(await everything()).not.toMatch(foreign);

  await chat.send("二");
  const run = await asgard.nextRun();
  run.askConsent(run.call("削除", { 名: "甲" }), run.call("削除", { 名: "乙" }));
  await chat.expectState("awaiting-approval");
  await chat.send("三");
  await chat.part("reset").click();
  await chat.part("reset-confirm").waitFor();
  expect(await everything()).not.toMatch(foreign);
});

test("an added language is used, and borrows what it lacks", async ({ site, openChat }) => {
  site.file("fr.ftl", "send = Envoyer");
  const chat = await openChat({ locale: "fr-CA", languages: { fr: "fr.ftl" }, messages: { reset: "Recommencer" } });
  await expect(chat.part("chatbot")).toHaveAttribute("lang", "fr");
  await expect(chat.part("send")).toHaveAccessibleName("Envoyer");
  await expect(chat.part("reset")).toHaveAccessibleName("Recommencer");
  await expect(chat.part("composer")).toHaveAccessibleName("Message");
});
