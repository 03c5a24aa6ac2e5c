"""Forecasters for one series or many, and the backtest. Import them from `unrolled` itself."""
