// Reads the compressed parts of the page, each only when it is needed.
import { byId } from "weir/dom";

export function unpack(name) {
  const binary = atob(byId(`packed-${name}`).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; ++i) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

export const unpackJson = async (name) => JSON.parse(await unpack(name));
