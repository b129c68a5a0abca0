"""Which epoch's weights a run keeps."""

from math import sqrt

from allennlp.training.metric_tracker import MetricTracker


class EpochChooser(MetricTracker):
    """Keeps the last epoch that scores within `tolerance` standard errors of the best.

    While the learning rate decays, each epoch tends to be better than the one before, by less than
    a few hundred validation `rows` can show: their highest score mostly marks a lucky early epoch.
    Patience still counts from that highest score.
    """

    def __init__(
        self, metric: str | list[str], patience: int | None, tolerance: float, rows: int
    ) -> None:
        super().__init__(metric, patience)
        self._tolerance, self._rows = tolerance, rows

    def combined_score(self, metrics: dict[str, float]) -> float:
        """Small validation sets tie often, and the earliest of tied epochs is the least trained."""
        return super().combined_score(metrics) - 1e-9 * metrics["loss"]

    def add_metrics(self, metrics: dict[str, float]) -> None:
        super().add_metrics(metrics)
        best = self._best_so_far
        if best - self.combined_score(metrics) < self._tolerance * self._standard_error(best):
            self._is_best_so_far, self.best_epoch = True, self._epoch_number - 1

    def _standard_error(self, score: float) -> float:
        """Of a share of the rows; a score that is no share has none."""
        if not (self._rows and 0 <= score <= 1):
            return 0.0
        share = (score * self._rows + 1) / (self._rows + 2)  # A perfect score is uncertain too.
        return sqrt(share * (1 - share) / self._rows)
