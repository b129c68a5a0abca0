const packed = await fetch(`data:;base64,${byId("data").textContent}`);
const report = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).json();

const buttonsOf = (key) => [...document.querySelectorAll(`[data-${key}]`)];
const labelsOf = (key) => buttonsOf(key).map((button) => button.dataset[key]).sort();
const list = new SentenceList(report, labelsOf("intent"), labelsOf("slot"));
for (const [key, filter] of [["intent", "gold"], ["slot", "slot"], ["show", "view"]]) {
  for (const button of buttonsOf(key)) {
    button.onclick = () => list.filter({ [filter]: button.dataset[key] });
  }
}

drawCurves(byId("score-curves"), report, SCORE_CURVES, 100);
drawCurves(byId("loss-curves"), report, LOSS_CURVES, 1);
if (report.confusions.length) {
  drawCalibration(byId("calibration"), report);
  drawConfusions(report.confusions, (gold, predicted) =>
    list.filter({ gold, predicted, view: gold === predicted ? "right" : "wrong" }));
}
document.querySelectorAll(".sortable").forEach(makeSortable);
document.querySelector("main").ariaBusy = "false";
