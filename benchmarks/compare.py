"""`make benchmark DATA=FOLDER`: our presets and their peers, one after another on the same data.

Training is the whole command on every core. Serving is from text to answer on one thread, and is
timed in turns once all are trained: a shared machine's speed can halve from one minute to the next.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slu_allennlp import formats
from slu_allennlp.formats.presets import config_for

PEERS = {"crfsuite": "CRFsuite + SVM", "spacy": "spaCy", "bert": "BERT-base, int8 ONNX"}
_BIN = Path(sys.executable).parent
_TURNS = 5
_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
# Key, heading and format.
_COLUMNS = [
    ("intent_accuracy", "intent", "{:.1%}"),
    ("slot_f1", "slot F1", "{:.1%}"),
    ("frame_accuracy", "frame", "{:.1%}"),
    ("training_seconds", "training s", "{:,.0f}"),
    ("training_mb", "training MB", "{:,.0f}"),
    ("latency_ms", "latency ms", "{:.3f}"),
    ("per_second", "sentences/s", "{:,.0f}"),
    ("spread", "best turn / worst", "{:.1f}"),
    ("start_seconds", "start s", "{:.2f}"),
    ("serving_mb", "serving MB", "{:,.0f}"),
    ("size_mb", "size MB", "{:.1f}"),
]


@dataclass
class Trained:
    system: str
    folder: Path
    figures: dict[str, Any]


def _run(command: list, folder: Path, environment: dict[str, str]) -> dict[str, float]:
    started = time.perf_counter()
    with open(folder / "log.txt", "a") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | environment)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{folder.name} failed; see {folder / 'log.txt'}")
    return {
        "training_seconds": time.perf_counter() - started,
        "training_mb": usage.ru_maxrss / 1024,
    }


def _work(action: str, system: str, data: str, folder: Path) -> dict[str, Any]:
    command = [sys.executable, "-m", "benchmarks.worker", action, system, data, folder]
    cost = _run(command, folder, _ONE_THREAD if action == "serve" else {})
    result = json.loads((folder / f"{action}.json").read_text())
    return cost | result if action == "train" else result


def _fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def _size(folder: Path) -> dict[str, float]:
    return {"size_mb": sum(p.stat().st_size for p in folder.rglob("*") if p.is_file()) / 1e6}


def train_preset(preset: str, data: str, output: Path) -> dict[str, Trained]:
    run = _fresh(output / preset)
    config, _, epochs = preset.partition(":")
    (run / "config.jsonnet").write_text(config_for(data, config), encoding="utf-8")
    train = [_BIN / "allennlp", "train", run / "config.jsonnet", "-s", run / "run"]
    if epochs:
        train += ["-o", json.dumps({"trainer.num_epochs": int(epochs)})]
    cost = _run([*train, "--include-package", "slu_allennlp"], run, {})
    exports = {}
    for name, options in ((preset, []), (f"{preset}, int8", ["--int8"])):
        folder = _fresh(run / ("int8" if options else "float"))
        export = [_BIN / "slu", "export", run / "run" / "model.tar.gz", folder / "export"]
        _run([*export, *options], folder, {})
        exports[name] = Trained(preset, folder, cost | _size(folder / "export"))
    return exports


def train_peer(peer: str, data: str, output: Path) -> Trained:
    folder = _fresh(output / peer)
    return Trained(peer, folder, _work("train", peer, data, folder) | _size(folder))


def measure(models: dict[str, Trained], data: str) -> dict[str, dict]:
    """Each model's figures, with the median of its turns at serving."""
    turns: dict[str, list[dict]] = {name: [] for name in models}
    for number in range(1, _TURNS + 1):
        print(f"serving, turn {number} of {_TURNS}", file=sys.stderr)
        for name, model in models.items():
            turns[name].append(_work("serve", model.system, data, model.folder))
    results = {}
    for name, model in models.items():
        timings = {key: [turn[key] for turn in turns[name]] for key in turns[name][0]}
        results[name] = (
            model.figures
            | {key: statistics.median(values) for key, values in timings.items()}
            | {"spread": max(timings["per_second"]) / min(timings["per_second"])}
            | _work("score", model.system, data, model.folder)
        )
    return results


def _print_table(headings: list[str], rows: list[list[str]]) -> None:
    for cells in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(cells) + " |")
    print()


def report(ours: dict[str, dict], theirs: dict[str, dict]) -> None:
    rows = []
    for name, result in (ours | theirs).items():
        cells = {k: form.format(result[k]) if k in result else "" for k, _, form in _COLUMNS}
        cells["training_seconds"] += " (estimate)" if result.get("estimated") else ""
        rows.append([name, *cells.values()])
    _print_table(["", *(heading for _, heading, _ in _COLUMNS)], rows)

    def ratios(a: dict, b: dict) -> list[str]:
        times = [b[key] / a[key] for key in ("training_seconds", "latency_ms", "serving_mb")]
        times.append(a["per_second"] / b["per_second"])
        return [f"{ratio:.1f}x" if ratio >= 1 else f"{ratio:.2g}x" for ratio in times]

    _print_table(
        ["Times better (under 1 is worse)", "training", "latency", "serving memory", "throughput"],
        [[f"{a} against {b}", *ratios(ours[a], theirs[b])] for a in ours for b in theirs],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a folder with train, valid and test splits")
    parser.add_argument(
        "--presets", nargs="*", default=["fast", "fast:4", "slot_gated"], help="NAME or NAME:EPOCHS"
    )
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    args = parser.parse_args()
    if len(formats.find_splits(args.data)) < 3:
        sys.exit(f"{args.data} must hold train, valid and test splits")
    output = Path("runs", "benchmark")
    ours, theirs = {}, {}
    for preset in args.presets:
        print(f"training {preset}", file=sys.stderr)
        ours |= train_preset(preset, args.data, output)
    for peer in args.peers:
        print(f"training {peer}", file=sys.stderr)
        theirs[PEERS[peer]] = train_peer(peer, args.data, output)
    results = measure(ours | theirs, args.data)
    report({name: results[name] for name in ours}, {name: results[name] for name in theirs})


if __name__ == "__main__":
    main()
