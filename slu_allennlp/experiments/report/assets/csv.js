// A spreadsheet runs a cell that starts with one of these. One that splits at semicolons or tabs
// disregards the quotes, so a cell may also start after those, or after a line break.
const BEFORE_FORMULA = /^(?=\s*[=+\-@＝＋－＠])|(?<=[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;

function downloadCsv(name, rows) {
  const cell = (value) =>
    `"${String(value ?? "").replace(BEFORE_FORMULA, "'").replaceAll('"', '""')}"`;
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  // Excel needs the byte-order mark to read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
