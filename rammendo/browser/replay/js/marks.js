// What an element draws besides its content: lines, a placeholder, generated text, and the edge of a field.
import { flatParent } from "../../js/dom.js";
import { CLEAR, colourOf, faded, hex } from "./colour.js";
import { isPlain, layersInside, painted } from "./layers.js";
import { generatedStyles, letterColourOf } from "./paint.js";

const FIELDS =
  "textarea, select, [role=textbox], [role=searchbox], input:not([type=button], [type=submit], [type=reset], [type=image], [type=file], [type=range], [type=hidden])";
const SIDES = ["Top", "Right", "Bottom", "Left"];
const SHADOW = /([a-z]+\([^()]*\)) (\S+)px (\S+)px (\S+)px (\S+)px( inset)?/g;
// Letters and digits, outside the escapes and the alternative text. An icon font's glyphs are neither.
const WORDS = /^(?!url|image)(?:(?! \/ ").)*(?<!\\\w*)[\p{L}\p{N}]/u;
// A wrapper frames a field if it is at most so many levels up, and so many pixels taller.
const FRAME_LEVELS = 3;
const FRAME_SLACK = 32;
const WHITE = [255, 255, 255, 1];

/** Each is a row in the order of the fields of `Mark` in evidence.py. */
export function marksOf(element, style, pseudos, painter) {
  // WCAG asks no contrast of what is disabled.
  if (element.matches(":disabled")) return [];
  const inside = painter.settingInside(element);
  const marks = linesOf(element, style, pseudos, painter);
  for (const [pseudo, own] of pseudos) marks.push(...generatedMarks(pseudo, own, inside));
  if (isStencil(style)) marks.push(fillMark("icon", style, painter.settingAround(element, style)));
  marks.push(...drawnChoiceOf(element, style, pseudos, painter));
  if (element.matches(FIELDS)) marks.push(...placeholderOf(element, style, painter), ...edgeOf(element, painter));
  return marks.map(({ part, colour, setting, ground = setting, size = 0, weight = 0 }) => [
    part,
    hex(painted(colour, setting)),
    hex(painted(CLEAR, ground)),
    isPlain(ground),
    size,
    weight,
  ]);
}

const within = (setting, style) => ({ ...setting, layers: layersInside(setting.layers, style) });

/** For what is drawn on the box's own fill, and clear of any arrow, icon or inner shadow that it has. */
function onFill(setting, style) {
  const complex = style.backgroundImage.includes("gradient(") || style.filter !== "none";
  const layer = { fill: colourOf(style.backgroundColor), opacity: Number(style.opacity), complex };
  return { ...setting, layers: [...setting.layers, layer] };
}

const fillMark = (part, style, around) => ({ part, colour: CLEAR, setting: onFill(around, style), ground: around });

function letterMark(part, style, setting) {
  const [size, weight] = [parseFloat(style.fontSize), Number(style.fontWeight)];
  return { part, colour: colourOf(letterColourOf(style)), setting: within(setting, style), size, weight };
}

/** An icon that is a mask over a plain fill. */
const isStencil = (style) => style.maskImage.startsWith("url(") && style.backgroundImage === "none";

function generatedMarks(pseudo, style, around) {
  if (isStencil(style)) return [fillMark(`${pseudo} icon`, style, around)];
  if (!/^("\s*[^"\s]|counter|attr|(open|close)-quote)/.test(style.content)) return [];
  return [letterMark(`${pseudo} ${WORDS.test(style.content) ? "text" : "icon"}`, style, around)];
}

/** A field that is filled shows its placeholder once it is emptied. */
function placeholderOf(field, style, painter) {
  if (!field.getAttribute("placeholder")?.trim()) return [];
  const setting = onFill(painter.settingAround(field, style), style);
  return [letterMark("placeholder", getComputedStyle(field, "::placeholder"), setting)];
}

/** The outlines, borders and shadows of an element and of what it generates. */
function linesOf(element, style, pseudos, painter) {
  const inside = painter.settingInside(element);
  return [
    ...linesOfBox(style, painter.settingAround(element, style), () => element.getBoundingClientRect()),
    ...pseudos.flatMap(([, own]) => [...linesOfBox(own, inside), ...barOf(own, inside)]),
  ];
}

/** An empty pseudo-element with a fill, such as the bar under the current tab. */
function barOf(style, around) {
  const size = Math.min(parseFloat(style.width), parseFloat(style.height));
  const isDrawn = size > 0 && style.opacity !== "0" && !/^matrix\((0, 0,|.*, 0, 0, 0,)/.test(style.transform);
  return isDrawn && colourOf(style.backgroundColor)[3] ? [{ ...fillMark("line", style, around), size }] : [];
}

/** Whether nothing shows that is drawn further than `gap` from the box, because the box fills what clips it. */
function isHemmedIn(box, bounds, gap) {
  const room = [box.left - bounds.left, box.top - bounds.top, bounds.right - box.right, bounds.bottom - box.bottom];
  return room.every((pixels) => Math.abs(pixels) < gap + 0.5);
}

/** `measureBox` is left out for a pseudo-element, whose box cannot be measured. */
function linesOfBox(style, around, measureBox) {
  const isClipped = (gap) => gap >= 0 && measureBox && isHemmedIn(measureBox(), around, gap);
  const lines = [];
  const add = (colour, size, setting) => {
    if (size > 0 && colour[3] > 0) lines.push({ part: "line", colour, size, setting });
  };
  const addOutside = (colour, size) => add(faded(colour, style.opacity), size, around);
  if (style.outlineStyle === "auto") {
    // The browser draws its own ring in two tones, so that it shows on any ground.
    for (const colour of [colourOf(style.outlineColor), WHITE]) addOutside(colour, 1);
  } else if (style.outlineStyle !== "none") {
    const [colour, width] = [colourOf(style.outlineColor), parseFloat(style.outlineWidth)];
    if (parseFloat(style.outlineOffset) < -width) add(colour, width, onFill(around, style));
    else if (!isClipped(parseFloat(style.outlineOffset))) addOutside(colour, width);
  }
  if (style.borderWidth !== "0px") {
    const borders = SIDES.map((side) => `${style[`border${side}Width`]};${style[`border${side}Color`]}`);
    for (const [width, colour] of [...new Set(borders)].map((border) => border.split(";")))
      addOutside(colourOf(colour), parseFloat(width));
  }
  for (const [, colour, x, y, blur, spread, inset] of style.boxShadow.matchAll(SHADOW)) {
    const solid = Number(spread) + Math.max(Math.abs(x), Math.abs(y));
    // A blur is half as strong at the shadow's rim, and full once it is as far inside as it reaches outside.
    const strength = Number(blur) ? Math.min(Math.max(0.5 + solid / blur, 0), 1) : 1;
    const [drawn, size] = [faded(colourOf(colour), strength), solid + blur / 2];
    if (inset) add(drawn, size, onFill(around, style));
    else if (!isClipped(0)) addOutside(drawn, size);
  }
  return lines;
}

/** All that shows where a field is: its lines and its fill, and those of the wrappers that frame it. */
function edgeOf(field, painter) {
  if (field.matches("[type=checkbox], [type=radio]") && getComputedStyle(field).appearance !== "none") return [];
  return framesOf(field).flatMap((frame) => {
    const style = getComputedStyle(frame);
    const fill = fillMark("edge", style, painter.settingAround(frame, style));
    const lines = linesOf(frame, style, generatedStyles(frame), painter);
    return [fill, ...lines.map((line) => ({ ...line, part: "edge" }))];
  });
}

/** The edge of the box that a label draws in the place of its hidden checkbox or radio button. */
function drawnChoiceOf(element, style, pseudos, painter) {
  const choice = element.closest("label")?.control;
  if (!choice?.matches("[type=checkbox]:enabled, [type=radio]:enabled") || choice === element) return [];
  if (choice.checkVisibility() && !painter.settingInside(choice).visuallyHidden) return [];
  const [around, inside] = [painter.settingAround(element, style), painter.settingInside(element)];
  const own = element.textContent.trim() ? [] : [fillMark("edge", style, around), ...linesOfBox(style, around)];
  const generated = pseudos.flatMap(([, box]) => [...linesOfBox(box, inside), ...barOf(box, inside)]);
  return [...own, ...generated].map((mark) => ({ ...mark, part: "edge" }));
}

function framesOf(field) {
  const frames = [field];
  const tallest = field.getBoundingClientRect().height + FRAME_SLACK;
  for (let at = flatParent(field); at && frames.length <= FRAME_LEVELS; at = flatParent(at)) {
    const holdsMore = at.querySelectorAll(FIELDS).length > 1 || at.matches("body");
    if (holdsMore || at.getBoundingClientRect().height > tallest) break;
    frames.push(at);
  }
  return frames;
}
