/** As in the app, `..` segments are preserved. */
export function normalizePath(path) {
  const slashed = path.replace(/[\\/]+/g, "/").replace(/^\/|\/$/g, "");
  return slashed.replace(/[\u00a0\u202f]/g, " ").normalize("NFC") || "/";
}

export const getName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** The path of the root directory is `/`. */
export const getParent = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/"))) || "/";

export const joinPath = (directory, name) => (directory === "/" ? name : `${directory}/${name}`);

export const isHidden = (path) => path.startsWith(".") || path.includes("/.");

export const isWithin = (path, directory) =>
  directory === "/" || path === directory || path.startsWith(`${directory}/`);

export function splitExtension(name) {
  const dot = name.lastIndexOf(".");
  return dot > 0 ? [name.slice(0, dot), name.slice(dot + 1)] : [name, ""];
}

/** Returns the first path with `name`, `name 1`, `name 2` and so on for which `isTaken` is false. */
export async function findFreePath(directory, name, isTaken) {
  const [stem, extension] = splitExtension(name);
  for (let count = 0; ; count++) {
    const path = joinPath(directory, count === 0 ? name : `${stem} ${count}${extension && `.${extension}`}`);
    if (!(await isTaken(path))) return path;
  }
}
