// Keeps the page up to date. Without it, every page and form still works.
"use strict";

const main = document.querySelector("main");
const banner = document.getElementById("banner");
const pause = (seconds) => new Promise((done) => setTimeout(done, 1000 * seconds));
const cards = () => [...main.querySelectorAll(".card")];
let shown = main.innerHTML;
let locks = 0;

function setUpTheme() {
  const button = document.getElementById("theme");
  const use = (theme) => {
    document.documentElement.dataset.theme = theme;
    button.textContent = theme === "dark" ? "Light theme" : "Dark theme";
  };
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  use(localStorage.getItem("theme") ?? system);
  button.hidden = false;
  button.addEventListener("click", () => {
    use(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
    localStorage.setItem("theme", document.documentElement.dataset.theme);
  });
}

function allowDecisions(allowed) {
  for (const button of main.querySelectorAll(".card button[name]")) button.disabled = !allowed;
}

// What the page shows is kept, but nothing can be decided on it.
function markStale(reason) {
  banner.textContent = reason;
  main.classList.add("stale");
  locks += 1;
  allowDecisions(false);
}

// What was typed, opened and focused stays so.
function replaceContent(fresh) {
  const layout = () => cards().map((one) => `${one.id} ${one.offsetTop} ${one.offsetHeight}`).join();
  const before = layout();
  const focused = document.activeElement.id;
  const typed = [...main.querySelectorAll("input[id], select[id]")].map((one) => [one.id, "value", one.value]);
  const opened = [...main.querySelectorAll("details[id]")].map((one) => [one.id, "open", one.open]);
  shown = fresh.innerHTML;
  main.replaceChildren(...fresh.childNodes);
  for (const [id, property, value] of [...typed, ...opened]) {
    const element = document.getElementById(id);
    if (element) element[property] = value;
  }
  const refocus = () => document.getElementById(focused)?.focus({ preventScroll: true });
  refocus();
  // A click that was meant for one button must not land on another that has taken its place.
  if (layout() !== before) {
    const lock = ++locks;
    allowDecisions(false);
    pause(1.5).then(() => {
      if (lock !== locks) return;
      allowDecisions(true);
      if (document.activeElement === document.body) refocus();
    });
  }
}

async function refresh(state) {
  const headers = state.moving ? {} : { "x-stamp": state.stamp };
  const response = await fetch(location.href, { headers });
  if (response.status === 204) return state;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("main");
  if (!fresh) throw new Error("not a page of this console");
  const next = stateOf(fresh);
  if (!response.ok) {
    markStale(page.getElementById("banner").textContent);
    return next;
  }
  if (fresh.innerHTML !== shown || main.classList.contains("stale")) replaceContent(fresh);
  main.classList.remove("stale");
  banner.textContent = "";
  document.title = page.title;
  return next;
}

function stateOf(element) {
  return { stamp: element.dataset.stamp, moving: "moving" in element.dataset };
}

async function stayLive() {
  let state = stateOf(main);
  for (;;) {
    await pause(state.moving ? 2 : 0.5);
    if (document.hidden) continue; // a board's link may be paid for by the byte
    try {
      state = await refresh(state);
    } catch {
      markStale("The console is not answering, so this page is out of date. Is `edged console` running?");
      state = { moving: true };
    }
  }
}

setUpTheme();
if ("stamp" in main.dataset) stayLive();
