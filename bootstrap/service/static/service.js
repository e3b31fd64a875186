// A button calls the API, then the page is fetched again: all HTML comes from the server.
const POLL_MS = 1000;
const address = new URL(location.pathname + location.search, location.origin);
const problem = document.getElementById("problem");
const steps = [];
let busy = false;
let latest = 0;

function complain(text) {
  problem.textContent = text;
  problem.hidden = !text;
}

async function refresh() {
  const turn = ++latest;
  const response = await fetch(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const main = page.querySelector("main");
  if (main && turn === latest) document.querySelector("main").replaceWith(main);
}

async function act(data) {
  if (data.skip) {
    steps.push("skip");
    return address.searchParams.append("skip", JSON.parse(data.skip));
  }
  if ("undo" in data && steps.pop() === "skip") {
    return address.searchParams.delete("skip", address.searchParams.getAll("skip").pop());
  }
  const response = await fetch(new URL(data.url, location.origin), {
    method: data.method ?? "POST",
    headers: { "Content-Type": "application/json" },
    body: data.body,
  });
  if (!response.ok) return complain((await response.json()).detail);
  if (!("undo" in data)) steps.push("answer");
}

async function press(button) {
  // A key that comes before the next row is shown must not label it.
  if (busy || !button || button.disabled) return;
  busy = true;
  document.body.ariaBusy = "true";
  complain("");
  try {
    await act(button.dataset);
    await refresh();
  } catch {
    complain("The service did not answer, so that may not be stored. Check that it runs, then reload.");
  }
  busy = false;
  document.body.ariaBusy = "false";
}

document.addEventListener("click", (event) => press(event.target.closest("[data-url], [data-skip]")));
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  press([...document.querySelectorAll("[data-key]")].find((button) => button.dataset.key === event.key));
});

(async function watch() {
  if (!busy && document.querySelector("[data-live]")) await refresh().catch(() => {});
  setTimeout(watch, POLL_MS);
})();
