// @ts-check
// Usage: generate.mjs SEED COUNT FOLDER
// Writes valid HCL files of every form, laid out by chance, and beside each a copy that is broken off or lacks a bracket.

import { writeFileSync } from "node:fs";

const [seed, count, folder] = process.argv.slice(2);
let state = Number(seed);
let names = 0;

/** @type {(limit: number) => number} */
const below = (limit) => {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
};
/** @type {<T>(...choices: T[]) => T} */
const oneOf = (...choices) => choices[below(choices.length)];
/** @type {(most: number, make: () => string) => string[]} */
const several = (most, make) => Array.from({ length: below(most + 1) }, make);
/** @typedef {(depth: number) => string} Maker */

/** @type {() => string} */
const name = () => oneOf("a", "_b", "with-dash", "größe", "format", "true_") + ++names;
/** @type {() => string} */
const space = () => oneOf("", " ", " ", "\t", ' /* "} */ ', " /* a\n b */ ");
/** @type {() => string} */
const lineEnd = () => oneOf("\n", "\n", "\r\n", "\n\n", ' # " ${\n', " // ] /*\n");
/** @type {() => string} */
const anySpace = () => oneOf(space, space, lineEnd)();
/** @type {() => string} */
const words = () => oneOf("word", " ", "é😀", "#", "//", "/*", "}", "{ ", "'", "$ ", "5% ", "$${a}", "%%{ b }", "<<E", "=");

/** @type {Maker} */
const inserted = (depth) =>
  oneOf(
    () => `\${${anySpace()}${computed(depth - 1)}${anySpace()}}`,
    () => `\${~ ${computed(depth - 1)} ~}`,
    () => `%{ if ${computed(depth - 1)} }${words()}%{ else }b%{ endif }`,
    () => `%{ for k, v in var.all ~}\${v}%{ endfor }`,
  )();

/** @type {Maker} */
const quoted = (depth) => {
  const escape = () => oneOf("\\n", "\\t", "\\r", '\\"', "\\\\", "\\u00e9", "\\U0001F600");
  return `"${several(5, () => (depth > 0 && below(12) === 0 ? `.${inserted(depth)}` : oneOf(words, escape)())).join("")}"`;
};

/** @type {Maker} */
const heredoc = (depth) => {
  const piece = () => (depth > 0 && below(15) === 0 ? `.${inserted(depth)}` : oneOf(words(), "\\n", '"', "EOT "));
  const line = () => oneOf("", "  ", "    ", "    ", "\t") + (below(5) === 0 ? "" : `x${several(3, piece).join("")}`);
  return `<<${oneOf("", "-")}EOT\n${several(4, () => `${line()}\n`).join("")}${oneOf("", "  ")}EOT\n`;
};

/**
 * Each has a reference in it, so that hcl2json cannot work it out either.
 * @type {Maker}
 */
const computed = (depth) => {
  const reference = () => oneOf("var.a", "local.b.c", "a.*.id", "a[*].b", "a.0.b", 'a["k"]', "module.m.out-1");
  if (depth <= 0) return reference();
  const inner = () => anySpace() + value(depth - 1) + anySpace();
  const sign = oneOf("+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "&&", "||");
  return oneOf(
    reference,
    () => `${oneOf("!", "-")}${reference()}`,
    () => `${reference()} ${sign} ${computed(depth - 1)}`,
    () => `(${reference()} ?${inner()} :${inner()})`,
    () => `${oneOf("f", "provider::p::f")}(${several(2, () => `${inner()},`).join("")}${inner()}${oneOf("", ",", " ...")})`,
    () => `[for v in ${reference()} :${inner()}${oneOf("", " if v")}]`,
    () => `{${anySpace()}for k, v in ${reference()} : k =>${inner()}${oneOf("", " ...", " if !v")}}`,
    () => `${reference()}[${inner()}]`,
  )();
};

/** @type {Maker} */
const value = (depth) => {
  const scalar = () => oneOf("true", "false", "null", `${below(70000)}`, `-${1 + below(9)}`, "0.25", "1e3", "15E-1", "007");
  const key = () => oneOf(name(), `"${name()}/${words()}"`, `${++names}`);
  const member = () => `${space()}${key()}${space()}${oneOf("=", ":")}${space()}${ended(depth - 1, ",")}`;
  return oneOf(
    scalar,
    () => quoted(depth),
    () => quoted(depth),
    () => computed(depth),
    () => (depth > 0 ? `[${several(3, () => `${anySpace()}${oneOf(value, value, heredoc)(depth - 1)}${anySpace()},`).join("")}${anySpace()}]` : "[]"),
    () => (depth > 0 ? `{${anySpace()}${several(3, member).join("")}}` : "{}"),
  )();
};

/** @type {(depth: number, ...others: string[]) => string} */
const ended = (depth, ...others) => (below(6) === 0 ? heredoc(depth) : value(depth) + space() + oneOf(lineEnd(), ...others));

/** @type {Maker} */
const body = (depth) => {
  const attribute = () => `${space()}${name()}${space()}=${space()}${ended(3)}`;
  const block = () => {
    const head = [name(), ...several(2, () => oneOf(name(), `"${name()} é"`))].join(" ");
    return `${head} {${lineEnd()}${body(depth - 1)}}${lineEnd()}`.repeat(oneOf(1, 1, 2));
  };
  return several(7, () => (depth > 0 && below(4) === 0 ? block() : attribute())).join("");
};

for (let number = 0; number < Number(count); number++) {
  const text = `first = 1\n${body(2)}`;
  writeFileSync(`${folder}/valid-${number}.tf`, text);
  const characters = [...text];
  const at = below(characters.length);
  const bracket = characters.findIndex((character, index) => index >= at && '"[]{}()'.includes(character));
  const damaged = below(2) === 0 ? characters.slice(0, at) : characters.filter((_, index) => index !== bracket);
  writeFileSync(`${folder}/damaged-${number}.tf`, damaged.join(""));
}
