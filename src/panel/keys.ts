/** `/` goes to the page's search or message box, as on other sites. */
export function listenForKeys(): void {
  addEventListener("keydown", (event) => {
    if (
      event.key !== "/" ||
      event.ctrlKey ||
      event.metaKey ||
      (event.target as Element).matches("input, textarea, select")
    )
      return;
    const box = document.querySelector<HTMLElement>("main [type=search], main textarea");
    if (box) event.preventDefault();
    box?.focus();
  });
}
