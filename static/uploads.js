/** The files that were chosen, copied into the browser's storage so that they outlast a reload. */

const MOST_KEPT = 20;
const STORE = "uploads";

/** @type {Map<string, File[]>} Also serves where the browser's storage is blocked or full. */
const inMemory = new Map();

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function store() {
  const opening = indexedDB.open("melodylab");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  return (await resultOf(opening)).transaction(STORE, "readwrite").objectStore(STORE);
}

/**
 * Copies the files, as the originals may be changed or moved. Returns the ID to ask for them by.
 * @param {File[]} chosen
 */
export async function keep(chosen, id = String(Date.now())) {
  const copies = chosen.map(async (file) => new File([await file.arrayBuffer()], file.name));
  const files = await Promise.all(copies);
  inMemory.set(id, files);
  try {
    const uploads = await store();
    uploads.put(files, id);
    for (const old of (await resultOf(uploads.getAllKeys())).slice(0, -MOST_KEPT)) uploads.delete(old);
  } catch {
    // They last until the page is closed.
  }
  return id;
}

/**
 * The files with this ID, or none if they are no longer kept.
 * @param {string} id
 * @returns {Promise<File[]>}
 */
export async function kept(id) {
  if (id && !inMemory.has(id)) {
    const files = await store().then((uploads) => resultOf(uploads.get(id))).catch(() => null);
    inMemory.set(id, files ?? []);
  }
  return inMemory.get(id) ?? [];
}
