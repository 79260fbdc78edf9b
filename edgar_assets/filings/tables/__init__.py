"""From the cells of an HTML table to a pipe table or, if it only served the layout, to prose."""
