// Parses and formats links. Quantifiers are bounded, so that a long line cannot overflow the regex stack.

/** The pattern excludes newlines and `[[`, so only the innermost of nested links matches. */
export const WIKILINK = String.raw`!?\[\[(?<inner>(?:(?!\[\[|\]\])[^\n]){1,9999})\]\]`;

const LABEL = String.raw`(?<label>(?:\\.|[^\[\]\\]|\[[^\[\]]{0,999}\](?:\([^()\s]*\))?){0,999})`;
const DESTINATION = String.raw`(?:<(?<angled>[^<>\n]*)>|(?<bare>(?:[^\s()]|\([^\s()]*\)){1,9999}))`;
export const MARKDOWN_LINK = String.raw`!?\[${LABEL}\]\( *${DESTINATION}(?<title> +(?:"[^"\n]*"|'[^'\n]*'))? *\)`;

const WHOLE_LINK = new RegExp(`^(?:${WIKILINK}|${MARKDOWN_LINK})$`);
const URL_SCHEME = /^[a-z][a-z0-9+.-]*:/i;

export function parseLinktext(linktext) {
  const hash = linktext.indexOf("#");
  return hash < 0 ? { path: linktext, subpath: "" } : { path: linktext.slice(0, hash), subpath: linktext.slice(hash) };
}

export const getLinkpath = (linktext) => parseLinktext(linktext).path;

/** Returns the parts that `formatLink` accepts, or null if `original` is not exactly one link. */
export function formatLinkPath(original) {
  const parts = WHOLE_LINK.exec(original)?.groups;
  if (!parts) return null;
  const embed = original.startsWith("!");
  if (parts.inner === undefined) {
    const target = decodePercent((parts.angled ?? parts.bare).replace(/\\([!-/:-@[-`{-~])/g, "$1"));
    return {
      embed,
      markdown: true,
      target,
      label: parts.label,
      angled: parts.angled !== undefined,
      title: parts.title,
    };
  }
  const [, target, pipe, label] = /^(.+?)(?:(\\?\|)(.*))?$/s.exec(parts.inner);
  return { embed, markdown: false, target: target.trim(), pipe, label };
}

export function formatLink({ embed, markdown, target, label, angled, title = "", pipe = "|" }) {
  const mark = embed ? "!" : "";
  if (!markdown) return `${mark}[[${target}${label === undefined ? "" : pipe + label}]]`;
  return `${mark}[${label}](${angled ? `<${target}>` : target.replaceAll(" ", "%20")}${title})`;
}

/** Returns the cache record of a link, or null if `original` is an external URL or not a link. */
export function createReference(original) {
  const form = formatLinkPath(original);
  if (!form?.target || (form.markdown && URL_SCHEME.test(form.target))) return null;
  const displayText = form.label?.trim() ?? form.target.split("#").filter(Boolean).join(" > ");
  return { link: form.target.replaceAll("\u00a0", " ").normalize("NFC"), original, displayText };
}

function decodePercent(text) {
  try {
    return decodeURI(text);
  } catch {
    return text;
  }
}
