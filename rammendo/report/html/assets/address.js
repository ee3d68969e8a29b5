// The filters and the open finding are kept in the address, such as #findings?rule=label&finding=80729f4f0e4699a6.

export function readAddress() {
  const [section, ...query] = location.hash.slice(1).split("?");
  return { section, values: query.length ? Object.fromEntries(new URLSearchParams(query.join("?"))) : null };
}

export function writeAddress(values, section = "findings") {
  const query = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
  try {
    history.replaceState(null, "", `#${section}${query && `?${query}`}`);
  } catch {
    // Browsers refuse in a sandboxed preview, and after many changes in a row. The report works without it.
  }
}

export const addressOf = (place) => `#findings?finding=${encodeURIComponent(place.id)}`;
