"""Feedback on the book's exercises. Each `chapter_NN` module holds one chapter's checks."""

from unrolled.checks.feedback import CheckFailed, check, solved

__all__ = ["CheckFailed", "check", "solved"]
