/**
 * Values kept in the browser. Where storage is blocked or full, they are kept in this tab's
 * history entry, which outlasts a reload but not the tab.
 */

const PREFIX = "melodylab ";

class Store {
  /** @param {"localStorage" | "sessionStorage"} name */
  constructor(name) {
    this.name = name;
    /** @type {Map<string, string>} */
    this.unstored = new Map(history.state?.[name]);
  }

  /** @param {string} key */
  get(key) {
    const text = this.unstored.get(key) ?? attempt(() => window[this.name].getItem(PREFIX + key));
    return JSON.parse(text ?? "null");
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  set(key, value) {
    const text = JSON.stringify(value);
    try {
      window[this.name].setItem(PREFIX + key, text);
      if (this.unstored.delete(key)) this.saveInHistory();
    } catch {
      this.unstored.set(key, text);
      this.saveInHistory();
    }
  }

  /** @param {string} key */
  remove(key) {
    if (this.unstored.delete(key)) this.saveInHistory();
    attempt(() => window[this.name].removeItem(PREFIX + key));
  }

  /** @param {string} start */
  keys(start) {
    const ours = (attempt(() => Object.keys(window[this.name])) ?? []).filter((key) => key.startsWith(PREFIX));
    const all = new Set([...ours.map((key) => key.slice(PREFIX.length)), ...this.unstored.keys()]);
    return [...all].filter((key) => key.startsWith(start)).sort();
  }

  /**
   * Whether closing the tab would lose a value whose key starts like this.
   * @param {string} start
   */
  wouldLose(start) {
    return [...this.unstored.keys()].some((key) => key.startsWith(start));
  }

  saveInHistory() {
    attempt(() => history.replaceState({ ...history.state, [this.name]: [...this.unstored] }, ""));
  }
}

/**
 * @template T
 * @param {() => T} action
 */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export const inBrowser = new Store("localStorage");
export const inTab = new Store("sessionStorage");

/**
 * Listens to this browser's other tabs, and returns a function that sends them a number.
 * It uses storage events, as Safari before 15.4 has no BroadcastChannel.
 * @param {(number: number) => void} listener
 */
export function connectTabs(listener) {
  const key = `${PREFIX}tab`;
  addEventListener("storage", (event) => event.key === key && event.newValue && listener(Number(event.newValue)));
  return (/** @type {number} */ number) =>
    attempt(() => {
      localStorage.setItem(key, String(number));
      localStorage.removeItem(key);
    });
}
