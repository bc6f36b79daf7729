"""Charts, read alike wherever they stand. `ooxml.read_chart` and `odf.read_chart` each give a `model.Chart`."""
