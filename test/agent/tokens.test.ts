import { countTokens } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/agent/tokens.ts";

test.each([
  "The build fails on the main branch, because the migration runs before the table exists.",
  "主分支上的构建失败了，因为迁移脚本在建表之前就运行了。请帮忙修复并提交合并请求。",
  "export function total(items: Item[]): number {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}",
])("is above a tokenizer's count, and within twice: %s", (text) => {
  expect(estimateTokens(text)).toBeGreaterThanOrEqual(countTokens(text));
  expect(estimateTokens(text)).toBeLessThanOrEqual(countTokens(text) * 2);
});

test("an image counts the same whatever its size", () => {
  const image = (bytes) => [{ type: "image_url", image_url: { url: `data:image/png;base64,${"A".repeat(bytes)}` } }];
  expect([estimateTokens(image(4)), estimateTokens(image(1e6))]).toEqual([1600, 1600]);
});
