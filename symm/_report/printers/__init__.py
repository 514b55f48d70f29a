"""Printers for single formulas, whose output the parser reads back."""
