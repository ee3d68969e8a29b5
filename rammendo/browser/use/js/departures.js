// Keeps a page from leaving, and notes where it meant to go and what it meant to send.

/** `note(aspect, element, value)` hears of each. */
export function holdDepartures(note) {
  const addressOf = (url) => URL.parse(url, document.baseURI)?.href.replace(location.origin, "") ?? url;

  function noteForm(form, submitter) {
    const action = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
    note("submission", form, addressOf(action).split("?")[0]);
    const names = new Set(new FormData(form, submitter).keys());
    for (const field of Reflect.get(HTMLFormElement.prototype, "elements", form))
      if (names.has(field.name)) note("sent", field, field.name);
  }

  // These listen on the window, so that the page's own listeners have had their say.
  addEventListener("submit", (event) => {
    const isForDialog = (event.submitter?.formMethod || event.target.getAttribute("method")) === "dialog";
    if (event.defaultPrevented || isForDialog) return;
    event.preventDefault();
    noteForm(event.target, event.submitter);
  });
  addEventListener("click", (event) => {
    const link = event.composedPath().find((one) => one instanceof HTMLAnchorElement && one.href);
    const opensElsewhere = link && (link.hasAttribute("download") || !/^(|_self)$/.test(link.target));
    if (!opensElsewhere || event.defaultPrevented) return;
    event.preventDefault();
    note("navigation", null, addressOf(link.href));
  });
  window.navigation?.addEventListener("navigate", (event) => {
    const { url, sameDocument } = event.destination;
    // A router turns the event into a navigation within the page. One that it leaves alone is answered with 204.
    if (url !== `${location.href.split("#")[0]}#` && !(sameDocument && url === location.href))
      note("navigation", null, addressOf(url));
    if (!sameDocument && event.cancelable) event.preventDefault();
  });
  addEventListener("rammendo:submitted", (event) => noteForm(event.composedPath()[0], null), true);
  addEventListener("rammendo:opened", (event) => note("navigation", null, addressOf(event.detail)));
}
