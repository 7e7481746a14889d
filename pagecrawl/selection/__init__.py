"""Which pages of a run an output holds, and with what options."""
