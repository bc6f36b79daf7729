"""The parts of OpenDocument that texts, presentations, drawings and spreadsheets share."""
