// Views describe elements, and patch changes only what differs, so that focus,
// selections, scrolling and half-typed text survive. A string is always text.

/**
 * @typedef {{tag: string, props: Record<string, any>, children: Shape[], text?: string}} Shape
 * @typedef {Shape | string | number | false | null | undefined} Leaf
 * @typedef {Leaf | (Leaf | (Leaf | Leaf[])[])[]} Child
 * @typedef {{[Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => void}} On
 * @typedef {On & Record<string, any>} Props
 */

/**
 * Describes an element. The selector is a tag with any classes. Props are
 * attributes, but for key, style (an object), on… (a listener) and mounted.
 * @param {string} selector
 * @param {Props | null} [props]
 * @param {Child[]} children
 * @returns {Shape}
 */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  if (props?.class) classes.push(props.class);
  return { tag, props: { ...props, class: classes.join(" ") || null }, children: shapes(children) };
}

const nothing = { tag: "#text", props: {}, children: [], text: "" };

/**
 * A child that is left out keeps its place, so that those after it keep theirs.
 * @param {Child[]} children
 * @returns {Shape[]}
 */
const shapes = (children) =>
  children.flat(3).map((child) => {
    if (!child && child !== 0) return nothing;
    return typeof child === "object" ? child : { ...nothing, text: String(child) };
  });

// Terminal escapes, control characters, and marks that reorder the text around them.
const unprintable = /\x1b\[[0-?]*[ -/]*[@-~]|[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** @type {WeakMap<Node, Shape>} */
const drawn = new WeakMap();

/** @param {Element} root @param {Child[]} children */
export function render(root, ...children) {
  const refocus = noteFocus(root);
  patchChildren(root, shapes(children));
  refocus();
}

/**
 * An element that moves or goes loses the focus, and a person with no mouse would lose their place.
 * If it is lost when the result is called, that gives it to the nearest element that is left.
 * @param {Element} root
 */
export function noteFocus(root) {
  /** @type {HTMLElement[]} */
  const around = [];
  for (let at = document.activeElement; at instanceof HTMLElement && at !== root; at = at.parentElement) {
    around.push(at);
  }
  return () => {
    const heir = document.activeElement === root && around.find((element) => element.isConnected);
    if (!heir) return;
    if (heir.tabIndex < 0) heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  };
}

/** @param {Element} parent @param {Shape[]} children */
function patchChildren(parent, children) {
  const old = identify([...parent.childNodes], (node) => drawn.get(node));
  const wanted = identify(children, (shape) => shape);
  for (const [name, node] of old) if (!wanted.has(name)) node.remove();
  let next = parent.firstChild;
  for (const [name, shape] of wanted) {
    const node = old.get(name) ?? create(parent, shape.tag);
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    patch(node, shape);
  }
}

/**
 * Names each item by its tag and its key or, with none, its place among those without.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Shape | undefined} shapeOf
 */
function identify(items, shapeOf) {
  let place = 0;
  return new Map(items.map((item) => {
    const shape = shapeOf(item);
    return [shape?.props.key === undefined ? `${shape?.tag} ${place++}` : `${shape.tag}:${shape.props.key}`, item];
  }));
}

/** @param {Element} parent @param {string} tag */
function create(parent, tag) {
  if (tag === "#text") return document.createTextNode("");
  return document.createElementNS(tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI, tag);
}

/** @param {ChildNode} node @param {Shape} shape */
function patch(node, shape) {
  const was = drawn.get(node);
  if (was === shape) return;
  drawn.set(node, shape);
  if (!(node instanceof HTMLElement || node instanceof SVGElement)) {
    if (was?.text !== shape.text) node.nodeValue = shape.text?.replace(unprintable, "") ?? "";
    return;
  }
  for (const name in { ...was?.props, ...shape.props }) {
    const before = was?.props[name], value = shape.props[name];
    if (before === value || name === "key" || name === "mounted") continue;
    if (name.startsWith("on")) Reflect.set(node, name, value);
    else if (name === "style") restyle(node, before, value);
    else if (value === false || value === null || value === undefined) node.removeAttribute(name);
    else node.setAttribute(name, value === true ? "" : value);
  }
  patchChildren(node, shape.children);
  if (!was) shape.props.mounted?.(node);
}

/** @param {HTMLElement | SVGElement} node @param {Record<string, any>} [before] @param {Record<string, any>} [after] */
function restyle(node, before, after) {
  for (const key in { ...before, ...after }) node.style.setProperty(key, after?.[key] ?? null);
}

/**
 * Remembers what a function made of each object. Patching skips a shape that it has drawn.
 * @template {object} K
 * @template V
 * @param {(key: K) => V} make
 * @returns {(key: K) => V}
 */
export function memo(make) {
  const made = new WeakMap();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key);
  };
}
