// @ts-check
// Usage: compare.mjs NPM_PREFIX HCL_AS_JSON FILE...
// Whatever HashiCorp's parser takes, ours must read the same: equal literals, and an expression for an expression.
// Ours also takes what only Terraform 0.11 did, so a file that theirs refuses is only counted.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const [prefix, reader, ...files] = process.argv.slice(2);
/** @type {{parse: (name: string, text: string) => Promise<unknown>}} */
const { parse } = createRequire(resolve(prefix, "index.js"))("@cdktf/hcl2json");
const counts = { agreed: 0, literals: 0, expressions: 0, refusedByBoth: 0, refusedByTheirs: 0, differed: 0 };

/**
 * hcl2json writes an expression as "${...}", and doubles the sign where that is only text.
 * @param {unknown} theirs
 * @returns {boolean}
 */
function isExpression(theirs) {
  if (typeof theirs === "string") return /[$%]\{/.test(theirs.replaceAll(/\$\$\{|%%\{/g, "")) || /\$\$\{/.test(theirs);
  return isMap(theirs) && Object.keys(theirs).some(isExpression);
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isMap(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * @param {string} text
 * @returns {string}
 */
function unescaped(text) {
  return text.replaceAll(/([$%])\1\{/g, "$1{");
}

/**
 * @param {unknown} ours
 * @param {unknown} theirs
 * @param {string} path
 * @returns {string[]}
 */
function differences(ours, theirs, path) {
  const unlike = [`${path}: ours is ${JSON.stringify(ours)}, and theirs ${JSON.stringify(theirs)}`];
  if (isMap(ours) && "(opaque)" in ours) {
    counts.expressions++;
    return isExpression(theirs) ? [] : unlike;
  }
  // hcl2json does not look into parentheses.
  if (typeof theirs === "string" && theirs.startsWith("${(") && typeof ours !== "string") return [];
  if (Array.isArray(ours) && Array.isArray(theirs) && ours.length === theirs.length)
    return ours.flatMap((item, index) => differences(item, theirs[index], `${path}[${index}]`));
  if (isMap(ours) && isMap(theirs) && Object.keys(ours).length === Object.keys(theirs).length)
    return Object.keys(theirs).flatMap((key) => differences(ours[unescaped(key)], theirs[key], `${path}.${key}`));
  counts.literals++;
  return ours === (typeof theirs === "string" ? unescaped(theirs) : theirs) ? [] : unlike;
}

const lines = execFileSync(reader, files, { encoding: "utf8", maxBuffer: 1 << 30, timeout: 300_000 }).split("\n");
for (const [index, file] of files.entries()) {
  /** @type {{body?: unknown, error?: string}} */
  const ours = JSON.parse(lines[index]);
  // A heredoc keeps its carriage returns there, and not here.
  const theirs = await parse(file, readFileSync(file, "utf8").replaceAll("\r\n", "\n")).catch(() => undefined);
  if (theirs === undefined) {
    counts[ours.error ? "refusedByBoth" : "refusedByTheirs"]++;
    continue;
  }
  const found = ours.error ? [`only ours refuses ${ours.error}`] : differences(ours.body, theirs, `${file}: `);
  for (const difference of found) console.error(difference);
  counts[found.length > 0 ? "differed" : "agreed"]++;
}
console.log(JSON.stringify(counts));
process.exit(counts.differed > 0 ? 1 : 0);
