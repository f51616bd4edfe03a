"""Finds the table of numbers in a text file or a workbook. docs/data.md gives the rules."""
