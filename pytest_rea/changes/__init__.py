"""Two states to one list of typed changes. Facts only: nothing here says whether a change matters."""
