// Learning curves and the reliability diagram.

const CHART = { width: 350, height: 190, left: 34, right: 10, top: 8, bottom: 22 };
const SERIES_HUES = [275, 175, 60];
const SCORE_CURVES = {
  validation_intent_accuracy: "Intent",
  validation_slot_f1: "Slot F1",
  validation_frame_accuracy: "Frame",
};
const LOSS_CURVES = { training_loss: "Training", validation_loss: "Validation" };

/** Round values that span `low` to `high`, no closer than `least`. */
function ticks(low, high, least = 1e-6) {
  const rough = Math.max((high - low) / 5, least);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough);
  const first = Math.floor(low / step + 1e-9);
  const length = Math.max(Math.ceil(high / step - 1e-9) - first, 1) + 1;
  return Array.from({ length }, (_, n) => Number(((first + n) * step).toPrecision(6)));
}

/** A series has a `name`, a `hue` and `points` of [x, y, tooltip, radius]. */
function drawChart(figure, series, { xRange, xTicks, yTicks, diagonal, caption }) {
  const { width, height, left, right, top, bottom } = CHART;
  const scale = (low, high, from, to) => (value) =>
    from + ((value - low) / (high - low || 1)) * (to - from);
  const x = scale(...xRange, left, width - right);
  const y = scale(yTicks[0], yTicks.at(-1), height - bottom, top);
  const line = (points, kind) =>
    svg("polyline", { class: kind, points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") });
  const drawn = series.map(({ hue, points, dashed }) =>
    svg("g", { class: dashed ? "series dashed" : "series", vars: { hue } },
      line(points, "curve"),
      points.map(([a, b, tooltip, radius = points.length > 25 ? 1.2 : 2.2]) =>
        svg("circle", { cx: x(a), cy: y(b), r: radius }, svg("title", {}, tooltip)))));
  const legend = series.filter(({ name }) => name);
  figure.append(
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": figure.innerText },
      yTicks.map((tick) => [
        line(xRange.map((end) => [end, tick]), "rule"),
        svg("text", { x: left - 7, y: y(tick) + 3.5, "text-anchor": "end" }, tick),
      ]),
      xTicks.map((tick) => svg("text", { x: x(tick), y: height - 5, "text-anchor": "middle" }, tick)),
      diagonal && line(xRange.map((end) => [end, end]), "diagonal"),
      drawn.reverse()),
    html("figcaption", { class: "note" },
      legend.map(({ name, hue }) => html("span", { class: "key", vars: { hue } }, name)),
      caption && html("span", {}, caption)));
}

function drawCurves(figure, { curves, models }, names, factor) {
  const series = curves.flatMap((curvesOf, model) =>
    Object.entries(names).flatMap(([key, name], n) => !curvesOf[key] ? [] : {
      name: (model === 0 || !curves[0][key]) && name,
      hue: SERIES_HUES[n],
      dashed: model > 0,
      points: curvesOf[key].map(([epoch, value]) =>
        [epoch, factor * value, `${models[model]}, epoch ${epoch}: ${(factor * value).toFixed(2)}`]),
    }));
  if (!series.length) return figure?.remove();
  const points = series.flatMap((one) => one.points);
  const last = Math.max(...points.map(([epoch]) => epoch));
  const values = points.map(([, value]) => value);
  drawChart(figure, series, {
    xRange: [1, last],
    xTicks: [...new Set([1, ...ticks(1, last, 1)])].filter((epoch) => epoch && epoch <= last),
    yTicks: ticks(Math.min(...values) * 0.99, Math.max(...values)),
    caption: series.some(({ dashed }) => dashed) && "Dashed: baseline",
  });
}

function drawCalibration(figure, { reliability, models }) {
  const series = reliability.map((bins, model) => {
    const largest = Math.max(...bins.map(([rows]) => rows));
    const points = bins.map(([rows, confidence, accuracy]) => [
      100 * confidence,
      100 * accuracy,
      `${models[model]}: ${percent(accuracy)} right of ${grouped(rows)} at ${percent(confidence)}`,
      2 + 6 * Math.sqrt(rows / largest),
    ]);
    return { name: models.length > 1 && ["Model", "Baseline"][model], hue: SERIES_HUES[model], points };
  });
  drawChart(figure, series, {
    xRange: [0, 100],
    xTicks: ticks(0, 100),
    yTicks: ticks(0, 100),
    diagonal: true,
    caption: models.length > 1 ? "Accuracy by confidence" : "Accuracy by confidence. Larger dots hold more.",
  });
}
