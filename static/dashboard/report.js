/**
 * Makes a report's frame as tall as its report, and keeps the report's links working.
 * @param {HTMLIFrameElement} frame
 */
export function embedReport(frame) {
  frame.addEventListener("load", () => {
    const root = /** @type {Document} */ (frame.contentDocument).documentElement;
    new ResizeObserver(() => (frame.style.height = `${root.offsetHeight + 1}px`)).observe(root);
    // In such a frame, "#method" would mean our page's address and not the report's.
    for (const link of root.querySelectorAll('a[href^="#"]')) {
      const id = link.getAttribute("href")?.slice(1) ?? "";
      link.setAttribute("href", `about:srcdoc#${id}`);
      // Firefox would scroll only the frame, which is as tall as its report.
      link.addEventListener("click", () => root.ownerDocument.getElementById(id)?.scrollIntoView());
    }
    // A sandboxed frame may not download, so the page saves each figure for it.
    for (const link of root.querySelectorAll("a[download]")) {
      link.addEventListener("click", (event) => {
        event.preventDefault();
        const file = { href: link.getAttribute("href"), download: link.getAttribute("download") };
        Object.assign(document.createElement("a"), file).click();
      });
    }
  });
}
