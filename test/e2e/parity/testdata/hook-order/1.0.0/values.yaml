note: one
