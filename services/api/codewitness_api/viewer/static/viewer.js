// Every page works without this file. It adds live status, shortcuts, copying and the theme switch.
"use strict";

const root = document.documentElement;

function reveal() {
  for (const button of document.querySelectorAll("[data-theme-switch]")) button.hidden = false;
  for (const button of document.querySelectorAll("[data-copy]")) button.hidden = !navigator.clipboard;
}

function switchTheme() {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  document.cookie = `codewitness_theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
}

async function copy(button) {
  const text = button.parentElement.querySelector("pre").textContent;
  button.textContent = await navigator.clipboard.writeText(text).then(() => "Copied", () => "Not copied");
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

// Fetches a part of the page again for as long as the server marks it as live.
async function follow(part) {
  for (let pause = 400; part.dataset.live; pause = Math.min(pause * 1.2, 2000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const response = await fetch(part.dataset.live).catch(() => null);
    const text = response && response.status < 500 && (await response.text().catch(() => null));
    if (!text) continue;
    const freshPage = new DOMParser().parseFromString(text, "text/html");
    const fresh = freshPage.getElementById(part.id);
    if (!fresh) return location.assign(part.dataset.live);
    // A question that got no answer comes back into the box, unless something else was typed there meanwhile.
    if (document.forms.ask && freshPage.forms.ask) {
      document.forms.ask.elements.text.value ||= freshPage.forms.ask.elements.text.value;
    }
    document.title = freshPage.title;
    const focused = part.contains(document.activeElement) && document.activeElement.id;
    part.replaceWith(fresh);
    part = fresh;
    if (focused) document.getElementById(focused)?.focus();
    reveal();
  }
  document.getElementById("announcer").textContent = part.querySelector("[data-announce]")?.textContent ?? "";
}

function enhanceQuestionBox(form) {
  const text = form.elements.text;
  text.addEventListener("keydown", (event) => {
    const isCypher = form.elements.mode.value === "cypher";
    const sends = event.ctrlKey || event.metaKey || !(isCypher || event.shiftKey);
    if (event.key === "Enter" && sends && !event.isComposing) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
  const showChoices = () => {
    text.placeholder = form.querySelector("[name=mode]:checked").dataset.hint;
    form.querySelector("[data-picked]").textContent = new FormData(form).getAll("project").join(", ") || "no project";
  };
  form.addEventListener("change", showChoices);
  // Going back restores the choices without a change event.
  addEventListener("pageshow", () => setTimeout(showChoices));
}

// A second click while the first is on its way would act twice, and lose the first reply.
let isSending = false;
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (isSending) event.preventDefault();
  isSending = true;
  setTimeout(() => (isSending = false), 5000);
});
addEventListener("pageshow", () => (isSending = false));

function closePickers(except) {
  for (const picker of document.querySelectorAll(".picker[open]")) picker.open = picker.contains(except);
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-theme-switch]")) switchTheme();
  if (target.closest("[data-copy]")) copy(target);
  closePickers(target);
});

document.addEventListener("keydown", (event) => {
  const box = document.querySelector("[name=text]");
  if (event.key === "Escape") closePickers(null);
  if (event.key === "/" && box && !(event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select"))) {
    event.preventDefault();
    box.focus();
  }
});

// A page that answered a POST takes its lasting address, so that a reload does not send the form again.
const canonical = document.querySelector("link[rel=canonical]");
if (canonical) {
  history.replaceState(null, "", canonical.href);
}

reveal();
document.querySelectorAll("[data-live]").forEach(follow);
document.querySelectorAll("form.ask").forEach(enhanceQuestionBox);
