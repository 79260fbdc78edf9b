"""Convert the cells of an HTML table to a pipe table or, if it was only used for layout, to prose."""
