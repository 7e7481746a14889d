"""The window's colours, fonts and ttk styles."""

import tkinter as tk
from tkinter import font, ttk

GROUND, PAPER, RULE = "#f2f4f7", "#ffffff", "#d3d9e1"
INK, FAINT, GHOST = "#1c2430", "#5a6676", "#8792a1"
MAIN, MAIN_DARK, CHOSEN, BAD = "#1f63d6", "#184fac", "#d9e6fc", "#c62f3b"
WARNING, WARNING_PAPER = "#a86200", "#fff7e8"


def line_height(widget: tk.Misc) -> int:
    """The unit of the layout, which so follows the screen's scale."""
    return font.nametofont("TkDefaultFont", widget).metrics("linespace")


def apply_theme(root: tk.Tk) -> None:
    usual = font.nametofont("TkDefaultFont", root).actual()
    family, size = usual["family"], usual["size"]
    root.configure(background=GROUND)
    style = ttk.Style(root)
    style.theme_use("clam")
    flat = {"lightcolor": PAPER, "darkcolor": PAPER}
    style.configure(".", background=GROUND, foreground=INK, bordercolor=RULE, **flat)
    style.map(".", background=[("disabled", GROUND)], foreground=[("disabled", GHOST)])

    style.configure("TButton", background=PAPER, padding=(12, 4), width=-7)
    style.map("TButton", background=[("disabled", GROUND), ("active", CHOSEN)])
    style.configure("Main.TButton", background=MAIN, foreground=PAPER)
    style.map("Main.TButton", background=[("disabled", GROUND), ("active", MAIN_DARK)])
    style.configure("TEntry", padding=4)
    style.configure("TSpinbox", padding=2, arrowsize=12)
    style.configure("TCombobox", padding=3, arrowsize=12)
    style.map("TCombobox", foreground=[("disabled", GHOST), ("readonly", INK)])
    for field in ("TEntry", "TSpinbox", "TCombobox"):
        style.map(field, fieldbackground=[("disabled", GROUND)])

    style.configure("Card.TFrame", background=PAPER, relief="raised", borderwidth=1)
    style.configure("Count.TLabel", background=PAPER, font=(family, round(size * 1.6), "bold"))
    style.configure("Caption.TLabel", background=PAPER, foreground=FAINT)
    style.configure("Title.TLabel", font=(family, size, "bold"))
    style.configure("Error.TLabel", foreground=BAD)

    style.configure("TNotebook.Tab", background=GROUND, padding=(12, 4))
    style.map("TNotebook.Tab", background=[("selected", PAPER)], padding=[], lightcolor=[])
    style.layout("Treeview", [("Treeview.treearea", {"sticky": "nswe"})])
    style.configure("Treeview", rowheight=line_height(root) + 6)
    style.map("Treeview", background=[("selected", CHOSEN)], foreground=[("selected", INK)])
    style.configure("Heading", background=PAPER, foreground=FAINT, relief="flat")
    style.configure("TScrollbar", background=RULE, troughcolor=PAPER, gripcount=0)
    style.configure("TScrollbar", bordercolor=PAPER, arrowcolor=FAINT)
    style.map("TScrollbar", background=[("disabled", PAPER), ("active", GHOST)])
    style.configure("Sash", sashthickness=10, gripcount=0)
