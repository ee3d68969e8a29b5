// Empties a tab between two pages. See profiles.py.

export function leave() {
  location.replace("about:blank");
}

export function clearTab() {
  window.name = "";
  sessionStorage.clear();
  localStorage.clear();
}
