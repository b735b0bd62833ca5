"""How well models predict (`compare`), and how well strategies search (`backtest`)."""

from campaign.evaluation.backtesting import Backtest, backtest
from campaign.evaluation.comparing import Comparison, compare

__all__ = ["Backtest", "Comparison", "backtest", "compare"]
