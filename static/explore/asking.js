/** Asks the server. A collection is uploaded only to a server that does not have it yet. */

import { post } from "../dashboard/requests.js";
import { form } from "./fields.js";
import { kept } from "../uploads.js";

/**
 * @typedef {object} Reply
 * @property {string} [html] The answer, unless there is a problem.
 * @property {{field: string, message: string}} [problem]
 * @property {Record<string, string>} [notes] By field, the notes that were read from its file.
 * @property {Record<string, [string, string][]>} [menus] By field, a file's voices or tunes.
 * @property {string} [collection_hash]
 * @property {boolean} [needs_collection]
 */

/** @type {Map<string, string>} By a collection's upload ID, the hash that servers know it by. */
const hashes = new Map();

/**
 * @param {import("./fields.js").Fields} fields
 * @returns {Promise<Reply>}
 */
export async function ask(fields) {
  const hash = hashes.get(fields.collection_upload);
  let reply = hash ? await send(fields, hash) : undefined;
  if (!reply || reply.needs_collection) reply = await send(fields, "");
  if (reply.collection_hash) hashes.set(fields.collection_upload, reply.collection_hash);
  return reply;
}

/**
 * @param {import("./fields.js").Fields} fields
 * @param {string} hash
 * @returns {Promise<Reply>}
 */
async function send(fields, hash) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...fields, collection_hash: hash })) body.set(name, value);
  for (const field of ["standard", "comparison", "model", ...(hash ? [] : ["collection"])]) {
    for (const file of await kept(fields[`${field}_upload`])) body.append(`${field}_file`, file);
  }
  return (await post(form.action, body)).json();
}
