// Every page works without this script, which only saves clicks.
"use strict";

// A second press would replace the first one's answer, which may hold a new key.
// The form can be sent again after this long, in case the answer was lost.
const PATIENCE_MS = 10_000;
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.hasAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  setTimeout(() => form.removeAttribute("aria-busy"), PATIENCE_MS);
});

// A page about unfinished work asks again, less and less often, for about ten minutes.
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 5000;
const MAX_LOOKS = 120;
async function watch(looks) {
  if (!document.querySelector("[data-pending]") || looks > MAX_LOOKS) return;
  await new Promise((resume) => setTimeout(resume, Math.min(FIRST_PAUSE_MS * looks, LONGEST_PAUSE_MS)));
  const answer = await fetch(location.href, { redirect: "error" }).catch(() => null);
  if (answer?.ok) {
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
    const shown = document.querySelector("main");
    if (fresh.innerHTML !== shown.innerHTML) shown.replaceChildren(...fresh.childNodes);
  }
  await watch(looks + 1);
}
watch(1);

// The sandbox prints a link with a token in its fragment, which no server sees. Only on
// this machine does it sign in unasked, so nobody can mail a link that does.
const signIn = document.querySelector("[data-sign-in]");
const token = new URLSearchParams(location.hash.slice(1)).get("token");
if (signIn && token) {
  history.replaceState(null, "", location.pathname + location.search);
  signIn.elements.secret.value = token;
  if (["127.0.0.1", "localhost", "[::1]"].includes(location.hostname)) signIn.requestSubmit();
}

document.querySelector("[aria-invalid]")?.focus();
