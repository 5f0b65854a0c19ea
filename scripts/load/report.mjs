/**
 * Prints a method and its figures. A figure above its limit fails the run.
 * @param {string} method @param {[label: string, value: number, atMost?: number][]} figures
 */
export function report(method, figures) {
  console.log(`\n${method}\n\n| Figure | Measured | At most |\n| --- | --- | --- |`);
  for (const [label, value, atMost] of figures) {
    const isMissed = atMost !== undefined && !(value <= atMost);
    const shown = value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 2 : 0 });
    console.log(`| ${label} | ${shown} | ${atMost ?? ""}${isMissed ? " MISSED" : ""} |`);
    if (isMissed) process.exitCode = 1;
  }
}
