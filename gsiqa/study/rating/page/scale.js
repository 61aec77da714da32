// The eleven grades, chosen by mouse, digits or arrows.

const GRADES = [
  ...["Severely annoying", "Annoying", "Clearly perceptible", "Perceptible", "Slightly perceptible"]
    .flatMap((degree) => [`${degree} everywhere`, `${degree} somewhere`]),
  "Imperceptible",
];
const scale = document.getElementById("scale");
const grades = GRADES.map((meaning, grade) => {
  const label = scale.appendChild(document.createElement("label"));
  const input = Object.assign(document.createElement("input"), { type: "radio", name: "vote" });
  label.append(input, Object.assign(document.createElement("b"), { textContent: grade }), meaning);
  return input;
});
let lastDigit;

/** The grade, or -1 while none is chosen or none may be. */
export const chosen = () => (scale.disabled ? -1 : grades.findIndex((input) => input.checked));

export function allowVoting(allowed) {
  scale.disabled = !allowed;
  document.getElementById("confirm").disabled = chosen() < 0;
}

export function clearScale() {
  for (const input of grades) input.checked = false;
  lastDigit = undefined;
  allowVoting(false);
}

/** Says whether the key was the scale's. */
export function chooseByKey(event) {
  if (["Shift", "CapsLock", "NumLock"].includes(event.key)) return false;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  // The code serves where the digits' keys give other signs, as on a French keyboard.
  const digit = (/^([0-9])$/.exec(event.key) ?? /^Digit([0-9])$/.exec(event.code))?.[1];
  if (digit && event.repeat) return true;
  // People type 10 as 1 and 0, which must not become the worst grade, even if the 1 came too early.
  const typed = lastDigit === "1" && digit === "0" ? 10 : Number(digit);
  lastDigit = digit;
  const input = grades[step ? (chosen() < 0 ? 5 : chosen() + step) : typed];
  input?.click();
  // Enter then confirms, even if "Play again" was clicked last.
  input?.focus({ preventScroll: true });
  return Boolean(step || digit);
}

scale.addEventListener("change", () => allowVoting(true));
scale.addEventListener("pointerdown", () => { lastDigit = undefined; });
