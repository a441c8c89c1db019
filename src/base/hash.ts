/**
 * Up to 16 hex digits that name a text: two lanes of FNV-1a with a final mix. It is part of the stored format, is
 * no defence against forgery, and spares hooks the loading of node:crypto.
 */
export function hash(text: string, digits = 16): string {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ unit, 0x5bd1e995);
  }
  return (mix(low ^ (high >>> 15)) + mix(high ^ (low >>> 13))).slice(0, digits);
}

function mix(lane: number): string {
  const once = Math.imul(lane ^ (lane >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return ((twice ^ (twice >>> 16)) >>> 0).toString(16).padStart(8, "0");
}
